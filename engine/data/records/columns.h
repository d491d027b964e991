#pragma once

// What a record's columns mean. The keys of a JSON record are its columns too.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace vernier {

/// What a column can hold. A column that has a part's name plays that part, unless --columns says otherwise.
enum class Part : std::uint8_t {
    InputIds,
    Labels,
    AttentionMask,
    AssistantMasks,
    CompletionMask,
    Messages,
    Conversations,
    System,
    Tools,
    TemplateVariables,
    Label, ///< Whether a reply is desirable. A column has this part by its name only if it says true or false.
    Instruction,
    Input,
    Output,
    History,
    Prompt,
    Completion,
    Text,
    Chosen,
    Rejected,
};
std::string_view name_of(Part part);

/// Those that can hold the prompt of a preference.
inline constexpr std::array prompt_parts{Part::Prompt, Part::Conversations, Part::Messages, Part::Instruction};

/// The parts that together make a row.
struct RecordShape {
    enum class Kind : std::uint8_t { Ids, Preference, Messages, ShareGpt, Instruction, Completion, Text, Turns };

    Kind kind;
    std::string_view name;
    std::vector<Part> required;
    std::vector<Part> optional;

    [[nodiscard]] std::vector<Part> parts() const;
};

/// Where columns make more than one shape, the earliest of these is taken.
std::span<const RecordShape> record_shapes();

/// That of records whose turns --user and --assistant make.
const RecordShape& turns_shape();

/// A column's name for each part. An empty name switches an optional part off.
using Columns = std::map<Part, std::string>;

/// Reads "prompt=question,completion=answer". Throws an Error unless the parts belong to one shape.
Columns parse_columns(std::string_view text);
std::string to_string(const Columns& columns);

/// A name without its case and the spaces around it, which is how names are compared.
std::string plain_name(std::string_view name);
/// The one of `names` that is `wanted`, or failing that has its plain name.
std::optional<std::string> find_column(std::span<const std::string> names, std::string_view wanted);

struct Mapping {
    const RecordShape* shape = nullptr;
    Columns columns; ///< With the optional parts, since any record may have those.
};

/// Throws an Error unless all that the user has `given` goes with turns_shape().
Mapping turns_mapping(const Columns& given);
/// Each shape that these columns can make while honouring what the user has `given`, the best first.
std::vector<Mapping> find_mappings(std::span<const std::string> names, const Columns& given);

} // namespace vernier
