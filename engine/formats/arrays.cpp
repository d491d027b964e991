#include "engine/formats/arrays.h"

#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/formats/limits.h"
#include "engine/formats/mapped_file.h"
#include "engine/formats/safetensors.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include <zlib.h>

namespace vernier {
namespace {

struct Half {
    std::uint16_t bits;
    explicit operator double() const { return from_fp16(bits); }
};

struct BrainHalf {
    std::uint16_t bits;
    explicit operator double() const { return from_bf16(bits); }
};

template <class Stored, class Number>
void widen(const StoredArray& array, Index first, std::span<Number> to) {
    const std::byte* from = array.bytes.data() + first * sizeof(Stored);
    for (Number& value : to) {
        std::array<std::byte, sizeof(Stored)> raw{};
        std::memcpy(raw.data(), from, raw.size());
        if (raw.size() > 1 && array.is_big_endian) {
            std::ranges::reverse(raw);
        }
        value = static_cast<Number>(static_cast<double>(std::bit_cast<Stored>(raw)));
        from += raw.size();
    }
}

/// One type of element, as each format spells it.
struct Element {
    std::string_view name;
    std::string_view in_npy;
    int in_idx;
    Index bytes;
    void (*to_doubles)(const StoredArray&, Index, std::span<double>);
    void (*to_floats)(const StoredArray&, Index, std::span<float>);
    void (*to_integers)(const StoredArray&, Index, std::span<std::int32_t>);
};

template <class T>
constexpr Element element(std::string_view name, std::string_view in_npy, int in_idx = -1) {
    return {name, in_npy, in_idx, sizeof(T), widen<T, double>, widen<T, float>, widen<T, std::int32_t>};
}

constexpr std::array elements{
    element<std::uint8_t>("U8", "u1", 0x08),     element<std::int8_t>("I8", "i1", 0x09),
    element<std::int16_t>("I16", "i2", 0x0B),    element<std::int32_t>("I32", "i4", 0x0C),
    element<float>("F32", "f4", 0x0D),           element<double>("F64", "f8", 0x0E),
    element<std::uint8_t>("BOOL", "b1"),         element<std::uint16_t>("U16", "u2"),
    element<std::uint32_t>("U32", "u4"),         element<std::int64_t>("I64", "i8"),
    element<std::uint64_t>("U64", "u8"),         element<Half>("F16", "f2"),
    element<BrainHalf>("BF16", "none in NumPy"),
};

const Element& element_of(const StoredArray& array) {
    const auto* found = std::ranges::find(elements, array.element, &Element::name);
    if (found == elements.end()) {
        throw bad_input("{}: elements of type {} cannot be read", array.source, array.element);
    }
    return *found;
}

std::string_view as_text(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Takes the next bytes of the header off the array's.
std::string_view take(StoredArray& array, Index count) {
    if (std::ssize(array.bytes) < count) {
        throw bad_input("the file is cut short: it ends inside its header");
    }
    return as_text(std::exchange(array.bytes, array.bytes.subspan(count)).first(count));
}

Index take_number(StoredArray& array, Index count, std::endian order) {
    const std::string_view bytes = take(array, count);
    Index value = 0;
    for (Index i = 0; i < count; ++i) {
        value = value * 256 + static_cast<unsigned char>(bytes[order == std::endian::big ? i : count - 1 - i]);
    }
    return value;
}

void read_idx_header(StoredArray& array) {
    const auto* type = std::ranges::find(elements, take_number(array, 3, std::endian::big), &Element::in_idx);
    if (type == elements.end()) {
        throw bad_input("this is neither a .npy file nor an IDX file");
    }
    std::vector<Index> extents(take_number(array, 1, std::endian::big));
    std::ranges::generate(extents, [&] { return take_number(array, 4, std::endian::big); });
    array.element = type->name;
    array.shape = Shape(std::move(extents));
    array.is_big_endian = true;
}

/// The header is a Python dictionary. This is the value of a key, between the first of `opening` and of `closing`.
std::string_view npy_value(std::string_view header, std::string_view key, std::string_view opening,
                           std::string_view closing) {
    const std::size_t colon = header.find(':', header.find(key));
    const std::size_t start = header.find_first_not_of(' ', colon + 1);
    const std::size_t end = header.find_first_of(closing, start + 1);
    if (std::max({colon, start, end}) == std::string_view::npos ||
        opening.find(header[start]) == std::string_view::npos) {
        throw bad_input("its header has no {} that can be read; it must be a plain array of numbers", key);
    }
    return header.substr(start + 1, end - start - 1);
}

void read_npy_header(StoredArray& array) {
    take(array, 6);
    const Index version = take_number(array, 2, std::endian::big) / 256;
    if (version < 1 || version > 3) {
        throw bad_input("it is of version {} of the .npy format, and versions 1 to 3 can be read", version);
    }
    const Index length = take_number(array, version == 1 ? 2 : 4, std::endian::little);
    if (length > limits::npy_header) {
        throw bad_input("its header is longer than {} bytes", limits::npy_header);
    }
    const std::string_view header = take(array, length);
    const std::string_view code = npy_value(header, "descr", "'\"", "'\"");
    const auto* type = std::ranges::find(elements, code.substr(code.empty() ? 0 : 1), &Element::in_npy);
    if (type == elements.end()) {
        throw bad_input("its dtype is '{}', and must be a float, an integer or a bool", excerpt(code));
    }
    std::vector<Index> extents;
    for (const std::string& item : comma_separated(trimmed(npy_value(header, "shape", "(", ")"), ", "))) {
        const std::optional<Index> extent = whole_number(item);
        if (!extent) {
            throw bad_input("its shape has '{}', which is no size", excerpt(item));
        }
        extents.push_back(*extent);
    }
    if (npy_value(header, "fortran_order", "TF", "e") == "ru" && extents.size() > 1) {
        throw bad_input("it is in Fortran's order; save numpy.ascontiguousarray() of it");
    }
    array.element = type->name;
    array.shape = Shape(std::move(extents));
    array.is_big_endian = code.starts_with('>');
}

/// Takes the header off the array's bytes, and returns how many it says will follow.
Index read_header(StoredArray& array) {
    if (as_text(array.bytes).starts_with("PK")) {
        throw bad_input("this is a .npz or another zip archive; unzip it, and name the folder of its .npy files");
    }
    (as_text(array.bytes).starts_with("\x93NUMPY") ? read_npy_header : read_idx_header)(array);
    if (std::ssize(array.shape.extents()) > limits::array_axes) {
        throw bad_input("it has more than {} axes", limits::array_axes);
    }
    return checked_product(array.shape.elements(), element_of(array).bytes);
}

Error wrong_length(const StoredArray& array, Index needed, std::string_view found) {
    return bad_input("its header says {} of shape {}, which takes {} bytes, but {} follow it", array.element,
                     to_string(array.shape), needed, found);
}

/// Adds to `content` until it has at least `wanted` bytes, or the file ends.
void inflate_up_to(gzFile file, Index wanted, std::vector<std::byte>& content) {
    for (int got = 1; file != nullptr && got > 0 && std::ssize(content) < wanted;) {
        const Index before = std::ssize(content);
        content.resize(before + mebibyte);
        got = gzread(file, content.data() + before, mebibyte);
        content.resize(before + std::max(got, 0));
    }
    if (int status = Z_ERRNO; file == nullptr || (gzerror(file, &status), status != Z_OK)) {
        throw bad_input("its compressed data is {}", status == Z_BUF_ERROR ? "cut short" : "damaged");
    }
}

/// Like read_header(), for a gzipped file. It unpacks little more than the header calls for.
Index unpack(StoredArray& array, const fs::path& path) {
    static_assert(limits::npy_header < mebibyte / 2, "a header lies in the first block");
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
    const auto content = std::make_shared<std::vector<std::byte>>();
    inflate_up_to(file.get(), mebibyte, *content);
    array.owner = content;
    array.bytes = *content;
    const Index needed = read_header(array);
    if (needed > limits::gzipped_array) {
        throw bad_input("it unpacks to more than {}; unpack it first, so that it can be mapped",
                        format_bytes(limits::gzipped_array));
    }
    const Index start = std::ssize(*content) - std::ssize(array.bytes);
    content->reserve(start + std::min(needed, 256 * mebibyte) + mebibyte); // The header may be wrong.
    inflate_up_to(file.get(), start + needed + 1, *content);
    array.bytes = std::span(*content).subspan(start);
    if (std::ssize(array.bytes) > needed) {
        throw wrong_length(array, needed, "more");
    }
    return needed;
}

} // namespace

void StoredArray::read(Index first, std::span<double> to) const {
    element_of(*this).to_doubles(*this, first, to);
}

void StoredArray::read(Index first, std::span<float> to) const {
    element_of(*this).to_floats(*this, first, to);
}

void StoredArray::read(Index first, std::span<std::int32_t> to) const {
    element_of(*this).to_integers(*this, first, to);
}

StoredArray read_array(const fs::path& path) {
    if (File(path, File::Mode::Read).size() == 0) {
        throw bad_input("{}: the file is empty", path.string());
    }
    const auto mapped = std::make_shared<const MappedFile>(path);
    StoredArray array{.source = path, .bytes = mapped->bytes(), .owner = mapped};
    try {
        const Index needed = as_text(array.bytes).starts_with("\x1f\x8b") ? unpack(array, path) : read_header(array);
        if (needed != std::ssize(array.bytes)) {
            throw wrong_length(array, needed, std::to_string(array.bytes.size()));
        }
    } catch (const Error& error) {
        throw error.at(path.string());
    }
    return array;
}

StoredArrays read_arrays(const fs::path& path) {
    const StoredTensors tensors = open_safetensors(path);
    const auto mapped = std::make_shared<const MappedFile>(path);
    StoredArrays arrays;
    for (const auto& [name, tensor] : tensors) {
        arrays[name] = {fmt::format("{}: tensor {}", path.string(), excerpt(name)), tensor.dtype_name, tensor.shape,
                        mapped->bytes().subspan(tensor.offset, tensor.bytes), mapped};
    }
    return arrays;
}

} // namespace vernier
