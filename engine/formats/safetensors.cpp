#include "engine/formats/safetensors.h"

#include "engine/core/strings.h"
#include "engine/formats/json.h"
#include "engine/formats/limits.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace vernier {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors data is read and written as it is");

constexpr Index length_bytes = 8;

struct Format {
    std::string_view name;
    Index bits;
    std::optional<DType> dtype;
};

// The others are known by size only, so that a file which holds an unused mask of them can still be checked.
constexpr auto formats = std::to_array<Format>({
    {"F64", 64, DType::F64},
    {"F32", 32, DType::F32},
    {"F16", 16, DType::F16},
    {"BF16", 16, DType::BF16},
    {"I32", 32, DType::I32},
    {"BOOL", 8},
    {"U8", 8},
    {"I8", 8},
    {"U16", 16},
    {"I16", 16},
    {"U32", 32},
    {"U64", 64},
    {"I64", 64},
    {"C64", 64},
    {"F4", 4},
    {"F6_E2M3", 6},
    {"F6_E3M2", 6},
    {"F8_E5M2", 8},
    {"F8_E4M3", 8},
    {"F8_E8M0", 8},
    {"F8_E4M3FNUZ", 8},
    {"F8_E5M2FNUZ", 8},
});

std::string read_header(const File& file) {
    const std::string name = file.path().string();
    if (file.size() < length_bytes) {
        throw bad_input("{}: the file is cut short: {} bytes cannot hold a safetensors header", name, file.size());
    }
    std::uint64_t length = 0;
    file.read_at(0, std::as_writable_bytes(std::span(&length, 1)));
    if (std::string_view(reinterpret_cast<const char*>(&length), sizeof length) == "version ") {
        throw bad_input("{}: this is a Git LFS pointer, not the weights; run `git lfs pull`", name);
    }
    if (std::cmp_greater(length, limits::safetensors_header)) {
        throw bad_input("{}: not a safetensors file: its header would be {} bytes long, and the limit is {}", name,
                        length, format_count(limits::safetensors_header));
    }
    if (length_bytes + static_cast<Index>(length) > file.size()) {
        throw bad_input("{}: the file is cut short: it ends inside its header of {} bytes", name, length);
    }
    std::string header(length, '\0');
    file.read_at(length_bytes, std::as_writable_bytes(std::span(header)));
    return header;
}

StoredTensor read_entry(const JsonView& entry, const std::shared_ptr<const File>& file, Index data_start) {
    const auto* format = std::ranges::find(formats, entry["dtype"].text(), &Format::name);
    if (format == formats.end()) {
        throw entry["dtype"].unexpected("a safetensors dtype");
    }
    const std::vector<Index> extents = entry["shape"].integers();
    if (std::ssize(extents) > limits::array_axes) {
        throw entry["shape"].error(fmt::format("it has more than {} axes", limits::array_axes));
    }
    const std::vector<Index> range = entry["data_offsets"].integers();
    if (range.size() != 2 || range[0] < 0 || range[1] < range[0] || range[1] > Index{1} << 56) {
        throw entry["data_offsets"].unexpected("[begin, end]");
    }
    try {
        const Shape shape(extents);
        const Index bits = checked_product(shape.elements(), format->bits);
        if (bits != (range[1] - range[0]) * 8) {
            throw bad_input("{} of shape {} takes {} bytes, but its data_offsets span {}", format->name,
                            to_string(shape), ceil_div(bits, 8), range[1] - range[0]);
        }
        return {file, std::string(format->name), format->dtype, shape, data_start + range[0], bits / 8};
    } catch (const Error& error) {
        throw entry.error(error.what());
    }
}

void check_tiling(const StoredTensors& tensors, const File& file, Index data_start) {
    std::vector<std::tuple<Index, Index, std::string_view>> ranges;
    for (const auto& [name, tensor] : tensors) {
        ranges.emplace_back(tensor.offset, tensor.offset + tensor.bytes, name);
    }
    std::ranges::sort(ranges);
    const Index size = file.size();
    Index covered = data_start;
    for (const auto& [begin, end, name] : ranges) {
        if (begin != covered) {
            throw bad_input("{}: tensor {} {}", file.path().string(), excerpt(name),
                            begin < covered ? "overlaps the one before it" : "follows a gap in the data");
        }
        if (end > size) {
            throw bad_input("{}: the file is cut short: it has {} bytes, but tensor {} ends at byte {}",
                            file.path().string(), size, excerpt(name), end);
        }
        covered = end;
    }
    if (covered != size) {
        throw bad_input("{}: {} trailing bytes belong to no tensor", file.path().string(), size - covered);
    }
}

/// A tensor larger than the limit gets a shard to itself.
std::vector<std::span<const TensorToWrite>> cut_into_shards(std::span<const TensorToWrite> tensors, Index limit) {
    std::vector<std::span<const TensorToWrite>> shards;
    while (!tensors.empty()) {
        std::size_t count = 1;
        for (Index bytes = tensors[0].bytes(); count < tensors.size(); ++count) {
            bytes += tensors[count].bytes();
            if (bytes > limit) {
                break;
            }
        }
        shards.push_back(tensors.first(count));
        tensors = tensors.subspan(count);
    }
    return shards;
}

} // namespace

StoredTensors open_safetensors(const fs::path& path) {
    const auto file = std::make_shared<const File>(path, File::Mode::Read);
    const std::string header = read_header(*file);
    const Index data_start = length_bytes + std::ssize(header);
    const JsonDocument document(header, path.string() + ": header");
    StoredTensors tensors;
    for (const auto& [name, entry] : document.root().members()) {
        if (name != "__metadata__") {
            tensors.emplace(name, read_entry(entry, file, data_start));
        }
    }
    check_tiling(tensors, *file, data_start);
    return tensors;
}

StoredTensors open_shards(const fs::path& index,
                          const std::function<std::optional<fs::path>(const std::string&)>& locate) {
    const JsonDocument document = JsonDocument::load(index);
    std::map<std::string, StoredTensors> shards;
    StoredTensors tensors;
    for (const auto& [name, entry] : document.root()["weight_map"].members()) {
        const std::string& shard = entry.text();
        if (!shards.contains(shard)) {
            if (shard.empty() || shard.starts_with('.') ||
                shard.find_first_of(std::string_view("/\\\0", 3)) != std::string::npos) {
                throw entry.unexpected("the name of a file in the same folder");
            }
            const std::optional<fs::path> path = locate(shard);
            if (!path) {
                throw entry.error(fmt::format("the shard {} is missing", excerpt(shard)));
            }
            shards[shard] = open_safetensors(*path);
        }
        auto tensor = shards[shard].extract(std::string(name));
        if (!tensor) {
            throw entry.error(fmt::format("the tensor is missing from {}", excerpt(shard)));
        }
        tensors.insert(std::move(tensor));
    }
    for (const auto& [shard, unlisted] : shards) {
        if (!unlisted.empty()) {
            throw bad_input("{}: the index does not list tensor {} of {}", index.string(),
                            excerpt(unlisted.begin()->first), shard);
        }
    }
    return tensors;
}

void write_safetensors_file(const fs::path& path, std::span<const TensorToWrite> tensors) {
    Json entries{{"__metadata__", {{"format", "pt"}}}};
    Index end = 0;
    for (const TensorToWrite& tensor : tensors) {
        entries[tensor.name] = {{"dtype", tensor.copied != nullptr
                                              ? std::string_view(tensor.copied->dtype_name)
                                              : std::ranges::find(formats, tensor.type.dtype, &Format::dtype)->name},
                                {"shape", tensor.type.shape.extents()},
                                {"data_offsets", {end, end + tensor.bytes()}}};
        end += tensor.bytes();
    }
    std::string header = to_text(entries);
    header.resize(round_up(std::ssize(header), 8), ' ');
    const std::uint64_t length = header.size();

    Staged staged(path);
    File file(staged.path(), File::Mode::CreateNew);
    file.write(std::as_bytes(std::span(&length, 1)));
    file.write(header);
    for (const TensorToWrite& tensor : tensors) {
        tensor.write(file);
    }
    ensure(file.size() == length_bytes + std::ssize(header) + end, "each tensor writes its own size");
    file.sync();
    staged.commit();
}

void write_safetensors(const fs::path& folder, std::span<const TensorToWrite> tensors, Index shard_bytes) {
    const std::vector<std::span<const TensorToWrite>> shards = cut_into_shards(tensors, shard_bytes);
    if (shards.size() <= 1) {
        write_safetensors_file(folder / weights_file, tensors);
        return;
    }
    Json weight_map;
    Index total = 0;
    for (std::size_t i = 0; i < shards.size(); ++i) {
        const std::string name = fmt::format("model-{:05}-of-{:05}.safetensors", i + 1, shards.size());
        write_safetensors_file(folder / name, shards[i]);
        for (const TensorToWrite& tensor : shards[i]) {
            weight_map[tensor.name] = name;
            total += tensor.bytes();
        }
    }
    write_file(folder / weights_index_file,
               to_text({{"metadata", {{"total_size", total}}}, {"weight_map", weight_map}}, 2));
}

} // namespace vernier
