#pragma once

#include "engine/formats/arrays.h"

#include <optional>

namespace vernier {

/// One of a network's inputs.
struct Field {
    std::string name;
    Shape shape;                  ///< Of one example.
    Index classes = 0;            ///< If above 0, it holds whole numbers below this.
    bool is_labels = false;       ///< Of the cross-entropy that is the loss.
    bool may_be_negative = false; ///< Nothing else reads those labels, and a negative one counts for nothing.
};

/// What a network reads of each example.
struct Schema {
    std::vector<Field> fields;
    Index targets = 0; ///< The terms of an example's loss, if none of them is left out.
};

/// Arrays that hold a network's inputs, with an example at each place of their first axis.
class Examples {
public:
    /// Takes an array for each field. Throws an Error that names the array, and the example if a value is at fault.
    Examples(Schema schema, StoredArrays arrays, const std::string& source = "the data");

    [[nodiscard]] Index size() const { return arrays_.front().shape[0]; }
    [[nodiscard]] Index targets(Index example) const { return targets_.empty() ? schema_.targets : targets_[example]; }
    /// Of the field with this name, which must exist.
    [[nodiscard]] const StoredArray& array(std::string_view name) const;
    /// The loss must be a cross-entropy.
    [[nodiscard]] const StoredArray& labels() const;

    [[nodiscard]] Index bytes() const;
    /// Of all the values.
    [[nodiscard]] std::string digest() const;

private:
    void check_values(const Field& field, const StoredArray& array);

    Schema schema_;
    std::vector<StoredArray> arrays_;   ///< One for each field.
    std::vector<std::int32_t> targets_; ///< Of each example, if the loss has labels.
};

/// `data` is a safetensors file; a folder with NAME.npy or NAME.idx for each field, gzipped or not; a list like
/// "image=a.npy,label=b.npy"; or, if there is one field, its file.
Examples open_examples(const std::string& data, const Schema& schema);
/// The same data, with each of its paths absolute.
std::string with_absolute_paths(const std::string& data);

} // namespace vernier
