#include "engine/data/examples.h"

#include "engine/core/strings.h"
#include "engine/formats/digest.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace vernier {
namespace {

std::string names_of(const Schema& schema) {
    std::vector<std::string_view> names(schema.fields.size());
    std::ranges::transform(schema.fields, names.begin(),
                           [](const Field& field) { return std::string_view(field.name); });
    return fmt::format("{}", fmt::join(names, ", "));
}

/// An axis of size 1 changes no element's place, so grey images need none for their channel.
std::vector<Index> without_ones(std::span<const Index> extents) {
    std::vector<Index> kept(extents.begin(), extents.end());
    std::erase(kept, 1);
    return kept;
}

void require_each_field(const Schema& schema, const StoredArrays& arrays, const std::string& source) {
    for (const Field& field : schema.fields) {
        if (!arrays.contains(field.name)) {
            throw bad_input("{}: there is no array named {}; the network reads {}", source, field.name,
                            names_of(schema));
        }
    }
}

void check_shape(const Field& field, const StoredArray& array) {
    const std::span<const Index> extents = array.shape.extents();
    if (extents.empty() || without_ones(extents.subspan(1)) != without_ones(field.shape.extents())) {
        throw bad_input("{}: its shape is {}, but the input {} needs [examples{}{}]", array.source,
                        to_string(array.shape), field.name, field.shape.rank() > 0 ? ", " : "",
                        fmt::join(field.shape.extents(), ", "));
    }
    if (extents[0] == 0) {
        throw bad_input("{}: it has no examples", array.source);
    }
}

/// Empty if the field can have it.
std::string why_not(const Field& field, double value) {
    if (field.classes == 0) {
        return std::abs(value) <= std::numeric_limits<float>::max() ? "" : "finite numbers within the range of fp32";
    }
    const double least = field.may_be_negative ? std::numeric_limits<std::int32_t>::min() : 0;
    const bool fits = value >= least && value < static_cast<double>(field.classes) && value == std::floor(value);
    return fits ? "" : fmt::format("whole numbers from 0 to {}", field.classes - 1);
}

bool is_list(const std::string& data) {
    return data.find('=') != std::string::npos && !path_exists(data);
}

std::map<std::string, std::string> listed_files(const std::string& list) {
    std::map<std::string, std::string> files;
    for (const std::string& item : comma_separated(list)) {
        const std::size_t sign = item.find('=');
        if (sign == std::string::npos || sign + 1 == item.size() ||
            !files.emplace(trimmed(item.substr(0, sign)), trimmed(item.substr(sign + 1))).second) {
            throw bad_input("'{}' in the list of data: expected INPUT=FILE, once for each input", excerpt(item));
        }
    }
    return files;
}

fs::path file_in(const fs::path& folder, const std::string& name) {
    std::vector<std::string> found;
    for (const char* ending : {".npy", ".npy.gz", ".idx", ".idx.gz"}) {
        found.insert(found.end(), path_exists(folder / (name + ending)) ? 1 : 0, name + ending);
    }
    if (found.empty()) {
        throw bad_input("{0}: there is no {1}.npy or {1}.idx for the input {1}; files of other names can be listed, as "
                        "in --data {1}=FILE,...",
                        folder.string(), name);
    }
    if (found.size() > 1) {
        throw bad_input("{}: both {} could be the input {}", folder.string(), fmt::join(found, " and "), name);
    }
    return folder / found[0];
}

StoredArrays open_arrays(const std::string& data, const Schema& schema) {
    StoredArrays arrays;
    if (is_list(data)) {
        for (const auto& [name, file] : listed_files(data)) {
            if (std::ranges::count(schema.fields, name, &Field::name) == 0) {
                throw bad_input("the list of data has {}, but the network reads {}", excerpt(name), names_of(schema));
            }
            arrays[name] = read_array(file);
        }
    } else if (is_folder(data)) {
        for (const Field& field : schema.fields) {
            arrays[field.name] = read_array(file_in(data, field.name));
        }
    } else if (data.ends_with(".safetensors") || !path_exists(data)) {
        arrays = read_arrays(data);
    } else if (schema.fields.size() == 1) {
        arrays[schema.fields[0].name] = read_array(data);
    } else {
        throw bad_input("{}: the network reads the arrays {}. Give a .safetensors file with those, a folder of .npy or "
                        "IDX files with those names, or a list like {}=FILE,...",
                        data, names_of(schema), schema.fields[0].name);
    }
    return arrays;
}

} // namespace

Examples::Examples(Schema schema, StoredArrays arrays, const std::string& source) : schema_(std::move(schema)) {
    if (schema_.fields.empty()) {
        throw bad_input("the network reads no input");
    }
    require_each_field(schema_, arrays, source);
    for (const Field& field : schema_.fields) {
        const StoredArray& array = arrays_.emplace_back(std::move(arrays.at(field.name)));
        check_shape(field, array);
        if (array.shape[0] != size()) {
            throw bad_input("{}: it has {} examples, but {} has {}", array.source, array.shape[0], arrays_[0].source,
                            size());
        }
        check_values(field, array);
    }
}

void Examples::check_values(const Field& field, const StoredArray& array) {
    std::vector<double> values(field.shape.elements());
    array.read(0, values);
    const bool may_be_wrong = field.classes > 0 || array.holds_floats();
    for (Index example = 0; may_be_wrong && example < size(); ++example) {
        array.read(example * std::ssize(values), values);
        for (const double value : values) {
            if (const std::string needs = why_not(field, value); !needs.empty()) {
                throw bad_input("{}: example {} has {}, but the input {} takes {}", array.source, example + 1, value,
                                field.name, needs);
            }
        }
        if (field.is_labels) {
            targets_.push_back(
                static_cast<std::int32_t>(std::ranges::count_if(values, [](double v) { return v >= 0; })));
        }
    }
}

const StoredArray& Examples::array(std::string_view name) const {
    return arrays_.at(std::ranges::find(schema_.fields, name, &Field::name) - schema_.fields.begin());
}

const StoredArray& Examples::labels() const {
    return arrays_.at(std::ranges::find_if(schema_.fields, &Field::is_labels) - schema_.fields.begin());
}

Index Examples::bytes() const {
    auto total = static_cast<Index>(std::span(targets_).size_bytes());
    for (const StoredArray& array : arrays_) {
        total += std::ssize(array.bytes);
    }
    return total;
}

std::string Examples::digest() const {
    Digest digest;
    for (const StoredArray& array : arrays_) {
        digest.add(array.element).add(array.bytes);
    }
    return digest.finish();
}

Examples open_examples(const std::string& data, const Schema& schema) {
    return {schema, open_arrays(data, schema), data};
}

std::string with_absolute_paths(const std::string& data) {
    if (!is_list(data)) {
        return data.empty() ? data : absolute_path(data).string();
    }
    std::vector<std::string> items;
    for (const auto& [name, file] : listed_files(data)) {
        items.push_back(fmt::format("{}={}", name, absolute_path(file).string()));
    }
    return fmt::format("{}", fmt::join(items, ","));
}

} // namespace vernier
