#include "engine/formats/gguf.h"

#include "engine/core/strings.h"
#include "engine/formats/limits.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace vernier {
namespace {

constexpr std::string_view gguf_magic = "GGUF";
constexpr std::uint32_t gguf_version = 3;
constexpr Index usual_alignment = 32;

// NOLINTNEXTLINE(performance-enum-size): as the file has it
enum class ValueType : std::uint32_t { U8, I8, U16, I16, U32, I32, F32, Bool, String, Array, U64, I64, F64 };

/// By their numbers. Those that ggml has withdrawn are blank.
constexpr auto ggml_types = std::to_array<std::string_view>(
    {"F32",   "F16",    "Q4_0",  "Q4_1", "",     "",        "Q5_0",   "Q5_1",    "Q8_0",  "Q8_1",   "Q2_K",
     "Q3_K",  "Q4_K",   "Q5_K",  "Q6_K", "Q8_K", "IQ2_XXS", "IQ2_XS", "IQ3_XXS", "IQ1_S", "IQ4_NL", "IQ3_S",
     "IQ2_S", "IQ4_XS", "I8",    "I16",  "I32",  "I64",     "F64",    "IQ1_M",   "BF16",  "",       "",
     "",      "TQ1_0",  "TQ2_0", "",     "",     "",        "MXFP4",  "NVFP4",   "Q1_0"});

std::optional<DType> dtype_of_ggml(std::string_view name) {
    return dtype_named(name.starts_with('F') ? fmt::format("fp{}", name.substr(1)) : lowercase(name));
}

/// The number that was meant: 1e-5, and not the double that the nearest float is.
double as_written(float value) {
    const std::string text = fmt::format("{}", value);
    double meant = value;
    leading_number(text, meant);
    return meant;
}

class HeaderReader {
public:
    explicit HeaderReader(const fs::path& path)
        : file_(std::make_shared<const File>(path, File::Mode::Read)), size_(file_->size()) {
        const std::string_view start = take(8);
        if (!start.starts_with(gguf_magic)) {
            throw fault(start == "version " ? "this is a Git LFS pointer, not the model; run `git lfs pull`"
                                            : "this is no GGUF file, since it does not begin with GGUF");
        }
        at_ = std::ssize(gguf_magic);
        if (const auto version = number<std::uint32_t>(); version != gguf_version && version != 2) {
            throw fault(version >> 24U != 0
                            ? "the file is big-endian, and Vernier reads only little-endian GGUF"
                            : fmt::format("it is of version {} of GGUF; Vernier reads 2 and 3", version));
        }
        tensors_ = count(limits::gguf_entries, "tensors");
    }

    Json metadata(bool with_vocabulary) {
        Json all = Json::object();
        for (Index keys = count(limits::gguf_entries, "keys"); keys > 0; --keys) {
            place_ = text();
            if (all.contains(place_)) {
                throw fault("the key is there twice");
            }
            const auto type = number<ValueType>();
            all[place_] =
                type == ValueType::Array ? list(with_vocabulary || !place_.starts_with("tokenizer.")) : value(type);
        }
        return all;
    }

    /// They follow the metadata.
    void add_tensors(Index alignment, StoredTensors& all) {
        std::map<Index, StoredTensors::value_type*> by_offset;
        for (Index i = 0; i < tensors_; ++i) {
            const std::string name(text());
            place_ = "tensor " + name;
            const auto [entry, is_new] = all.emplace(name, tensor());
            if (!is_new || !by_offset.emplace(entry->second.offset, &*entry).second) {
                throw fault(is_new ? "it overlaps another" : "it is there twice");
            }
        }
        const Index data_start = round_up(at_, alignment);
        Index covered = data_start;
        for (const auto& [offset, entry] : by_offset) {
            StoredTensor& stored = entry->second;
            place_ = "tensor " + entry->first;
            stored.offset += data_start;
            if (stored.offset != covered) {
                throw fault(stored.offset < covered ? "it overlaps another" : "it follows a gap in the data");
            }
            if (stored.bytes > size_ - covered) {
                throw fault(
                    fmt::format("the file is cut short: it ends within this, after {} bytes", format_count(size_)));
            }
            covered += round_up(stored.bytes, alignment);
        }
    }

private:
    [[nodiscard]] Error fault(std::string_view cause) const {
        return bad_input("{}: {}{}{}", file_->path().string(), excerpt(place_), place_.empty() ? "" : ": ", cause);
    }

    /// Valid until the next call.
    std::string_view take(Index bytes) {
        if (bytes > size_ - at_) {
            throw fault(
                fmt::format("the file is cut short: it ends inside its header, after {} bytes", format_count(size_)));
        }
        if (at_ + bytes > limits::gguf_header) {
            throw fault(fmt::format("the header is larger than the limit of {}", format_bytes(limits::gguf_header)));
        }
        if (at_ + bytes > buffer_start_ + std::ssize(buffer_)) {
            buffer_start_ = at_;
            buffer_.resize(std::min(std::max(bytes, mebibyte / 4), size_ - at_));
            file_->read_at(at_, std::as_writable_bytes(std::span(buffer_)));
        }
        return std::string_view(buffer_).substr(std::exchange(at_, at_ + bytes) - buffer_start_, bytes);
    }

    template <class T>
    T number() {
        T read;
        take(sizeof read).copy(reinterpret_cast<char*>(&read), sizeof read);
        return read;
    }

    Index count(Index most, std::string_view of) {
        const auto claimed = number<std::uint64_t>();
        if (std::cmp_greater(claimed, most)) {
            throw fault(fmt::format("the header is damaged: it claims {} {}, and the limit is {}", claimed, of,
                                    format_count(most)));
        }
        return static_cast<Index>(claimed);
    }

    std::string_view text() { return take(count(limits::gguf_header, "bytes of text")); }

    Json value(ValueType type) {
        switch (type) {
        case ValueType::U8:
            return number<std::uint8_t>();
        case ValueType::I8:
            return number<std::int8_t>();
        case ValueType::U16:
            return number<std::uint16_t>();
        case ValueType::I16:
            return number<std::int16_t>();
        case ValueType::U32:
            return number<std::uint32_t>();
        case ValueType::I32:
            return number<std::int32_t>();
        case ValueType::U64:
            return number<std::uint64_t>();
        case ValueType::I64:
            return number<std::int64_t>();
        case ValueType::F32:
            return finite(as_written(number<float>()));
        case ValueType::F64:
            return finite(number<double>());
        case ValueType::Bool:
            return number<std::uint8_t>() != 0;
        case ValueType::String:
            return text();
        default:
            throw fault(
                fmt::format("the header is damaged: no value has the type {}", static_cast<std::uint32_t>(type)));
        }
    }

    /// JSON has no others.
    static Json finite(double value) { return std::isfinite(value) ? Json(value) : Json(); }

    Json list(bool keeps_items) {
        const auto type = number<ValueType>();
        const Index length = count(values_left_, "values");
        values_left_ -= length;
        Json items = Json::array();
        for (Index i = 0; i < length; ++i) {
            if (Json item = value(type); keeps_items) {
                items.push_back(std::move(item));
            }
        }
        return keeps_items ? std::move(items) : Json(length);
    }

    StoredTensor tensor() {
        constexpr Index largest = Index{1} << 48;
        const auto rank = number<std::uint32_t>();
        if (rank > 4) {
            throw fault(fmt::format("the header is damaged: it claims {} axes", rank));
        }
        std::vector<Index> extents(rank);
        Index product = 1;
        std::generate(extents.rbegin(), extents.rend(), [&] {
            const Index extent = count(largest / std::max<Index>(product, 1), "places along an axis");
            product *= extent;
            return extent;
        });
        const auto type = number<std::uint32_t>();
        const std::string name = type < ggml_types.size() && !ggml_types.at(type).empty()
                                     ? std::string(ggml_types.at(type))
                                     : fmt::format("number {}", type);
        const std::optional<DType> dtype = dtype_of_ggml(name);
        if (!dtype) {
            throw fault(
                fmt::format("its type, {}, is not supported; Vernier reads F32, F16, BF16, Q8_0, Q6_K, Q5_K, Q5_1, "
                            "Q5_0, Q4_K, Q4_1 and Q4_0, as in files named Q4_K_M",
                            name));
        }
        const Shape shape(extents);
        if (product == 0 || shape.columns() % block_length(*dtype) != 0) {
            throw fault(fmt::format("its shape, {}, is no whole blocks of {}", to_string(shape), name));
        }
        return {file_, name, dtype, shape, count(largest, "bytes before a tensor"), bytes_for(*dtype, product)};
    }

    std::shared_ptr<const File> file_;
    Index size_;
    Index at_ = 0;
    std::string buffer_;
    Index buffer_start_ = 0;
    Index tensors_ = 0;
    Index values_left_ = limits::gguf_values;
    std::string place_; ///< The key or tensor that is being read.
};

JsonDocument read_part(const fs::path& path, StoredTensors& tensors) {
    HeaderReader reader(path);
    JsonDocument metadata = JsonDocument::of(reader.metadata(false), path.string());
    const JsonView given = metadata.root()["general.alignment"];
    const Index alignment = given ? given.integer(1, mebibyte) : usual_alignment;
    if (!std::has_single_bit(static_cast<std::uint64_t>(alignment))) {
        throw given.unexpected("a power of two");
    }
    reader.add_tensors(alignment, tensors);
    return metadata;
}

class HeaderWriter {
public:
    HeaderWriter(const Json& metadata, std::span<const TensorToWrite> tensors) : bytes(gguf_magic) {
        number(gguf_version);
        number<std::uint64_t>(tensors.size());
        number<std::uint64_t>(metadata.size());
        for (const auto& [key, item] : metadata.items()) {
            text(key);
            item.is_array() ? list(item) : value(item, type_of(item, ValueType::U32), true);
        }
        for (const TensorToWrite& each : tensors) {
            tensor(each);
        }
        bytes.resize(round_up(std::ssize(bytes), usual_alignment));
    }

    std::string bytes;
    Index data_bytes = 0;

private:
    static ValueType type_of(const Json& item, ValueType whole) {
        if (item.is_number()) {
            return item.is_number_float() ? ValueType::F32 : whole;
        }
        return item.is_string() ? ValueType::String : ValueType::Bool;
    }

    template <class T>
    void number(T written) {
        bytes.append(reinterpret_cast<const char*>(&written), sizeof written);
    }

    void text(std::string_view written) {
        number<std::uint64_t>(written.size());
        bytes += written;
    }

    void value(const Json& item, ValueType type, bool with_type) {
        if (with_type) {
            number(type);
        }
        if (type == ValueType::String) {
            text(item.get_ref<const std::string&>());
        } else if (type == ValueType::F32) {
            number(item.get<float>());
        } else {
            type == ValueType::Bool ? number(item.get<bool>()) : number(item.get<std::int32_t>());
        }
    }

    void list(const Json& items) {
        const ValueType type = items.empty() ? ValueType::String : type_of(items[0], ValueType::I32);
        number(ValueType::Array);
        number(type);
        number<std::uint64_t>(items.size());
        for (const Json& item : items) {
            value(item, type, false);
        }
    }

    void tensor(const TensorToWrite& each) {
        const std::vector<Index>& extents = each.type.shape.extents();
        text(each.name);
        number(static_cast<std::uint32_t>(extents.size()));
        std::for_each(extents.rbegin(), extents.rend(), [&](Index extent) { number(extent); });
        number(static_cast<std::uint32_t>(std::ranges::find(ggml_types, each.type.dtype, dtype_of_ggml) -
                                          ggml_types.begin()));
        number(data_bytes);
        data_bytes += round_up(each.type.bytes(), usual_alignment);
    }
};

} // namespace

bool is_gguf(const fs::path& path) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored) || lowercase(path.extension().string()) == ".gguf") {
        return fs::is_regular_file(path, ignored);
    }
    const File file(path, File::Mode::Read);
    std::string start(std::min(file.size(), std::ssize(gguf_magic)), '\0');
    file.read_at(0, std::as_writable_bytes(std::span(start)));
    return start == gguf_magic;
}

std::vector<std::string> gguf_parts(const std::string& name) {
    constexpr std::size_t ending = std::string_view("-00001-of-00002.gguf").size();
    const std::string stem = name.substr(0, name.size() - std::min(name.size(), ending));
    const Index count = whole_number(name.substr(std::min(stem.size() + 10, name.size()), 5)).value_or(0);
    std::vector<std::string> parts(count);
    for (Index i = 0; i < count; ++i) {
        parts[i] = fmt::format("{}-{:05}-of-{:05}.gguf", stem, i + 1, count);
    }
    return std::ranges::count(parts, name) > 0 ? parts : std::vector{name};
}

GgufFile open_gguf(const fs::path& path) {
    const std::vector<std::string> parts = gguf_parts(path.string());
    StoredTensors tensors;
    std::vector<JsonDocument> metadata;
    for (const std::string& part : parts) {
        if (!path_exists(part)) {
            throw bad_input("{}: this part of the model is missing", part);
        }
        const JsonView count = metadata.emplace_back(read_part(part, tensors)).root()["split.count"];
        if (count && std::max<Index>(count.integer(), 1) != std::ssize(parts)) {
            throw count.error(fmt::format("this is one of {0} parts, whose names must end like -00001-of-{0:05}.gguf",
                                          count.integer()));
        }
    }
    return {parts.front(), metadata.front(), std::move(tensors)};
}

JsonDocument whole_metadata(const GgufFile& file) {
    return JsonDocument::of(HeaderReader(file.path).metadata(true), file.path.string());
}

void write_gguf(const fs::path& path, const Json& metadata, std::span<const TensorToWrite> tensors) {
    const HeaderWriter header(metadata, tensors);
    File file(path, File::Mode::CreateNew);
    file.write(header.bytes);
    for (const TensorToWrite& tensor : tensors) {
        tensor.write(file);
        file.write(std::string(round_up(tensor.type.bytes(), usual_alignment) - tensor.type.bytes(), '\0'));
    }
    ensure(file.size() == std::ssize(header.bytes) + header.data_bytes, "each tensor writes its own size");
    file.sync();
}

Index gguf_bytes(const Json& metadata, std::span<const TensorToWrite> tensors) {
    const HeaderWriter header(metadata, tensors);
    return std::ssize(header.bytes) + header.data_bytes;
}

} // namespace vernier
