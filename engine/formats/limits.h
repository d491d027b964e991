#pragma once

// The most that the readers of a user's files accept. Each limit is far above anything real, and what exceeds one is
// refused as bad input, with the file and the limit. Sizes are in bytes.

#include "engine/core/units.h"

namespace vernier::limits {

// Any JSON: a config, an index of shards, a tokenizer, a project, a graph, a record.

inline constexpr Index json_file = 512 * mebibyte;
/// A value takes up to forty times the memory of its text. The largest tokenizers have about two million.
inline constexpr Index json_values = 32'000'000;
/// Copying, comparing and printing recurse.
inline constexpr Index json_depth = 100;

// Vernier's own files.

inline constexpr Index policy_file = 16 * mebibyte;
/// Every rule is tried on every tensor.
inline constexpr Index policy_rules = 4096;
inline constexpr Index tuning_file = 16 * mebibyte;
inline constexpr Index calibration_file = 64 * mebibyte;
inline constexpr Index device_file = mebibyte;
/// A config file, or the head of a data set's card. An alias counts as all the values that it stands for.
inline constexpr Index yaml_file = 16 * mebibyte;
inline constexpr Index yaml_values = 1'000'000;

// Weights and arrays.

/// The format's own limit.
inline constexpr Index safetensors_header = 100'000'000;
/// The largest vocabularies take 16 MiB of it, in 1.3 million values.
inline constexpr Index gguf_header = 128 * mebibyte;
inline constexpr Index gguf_values = 8'000'000;
/// Of the keys, and of the tensors.
inline constexpr Index gguf_entries = 65'536;
inline constexpr Index npy_header = 65'536;
/// NumPy's own limit.
inline constexpr Index array_axes = 64;
/// It is held in memory, where a plain one is mapped.
inline constexpr Index gzipped_array = 8192 * mebibyte;

// Data.

/// A line of JSONL, an item of an array or a row of a table.
inline constexpr Index record = 256 * mebibyte;
/// Also the keys of any object in a conversation. It is the width of a spreadsheet.
inline constexpr Index record_columns = 16'384;
/// Excel's own limit.
inline constexpr Index sheet_rows = 1'048'576;

// tokenizer.json.

/// Of a normalizer, a pre-tokenizer, a post-processor or a decoder, through all of its Sequences.
inline constexpr Index tokenizer_steps = 100;
/// ByteLevel and Metaspace, each of which can multiply the length of a word.
inline constexpr Index respelling_steps = 4;
/// What the post-processor puts before and after a text.
inline constexpr Index tokens_around_text = 1024;
/// What a normalizer or a decoder may make of a text. Unicode's own forms make at most eleven times as much.
constexpr Index rewritten_text(Index bytes) {
    return 4096 + 32 * bytes;
}
inline constexpr Index pattern = 65'536;
inline constexpr Index pattern_depth = 250;
/// These two are for one match.
inline constexpr Index pattern_steps = 10'000'000;
inline constexpr Index pattern_memory = 256 * mebibyte;

// Chat templates.

inline constexpr Index template_source = mebibyte / 4;
/// Of blocks and brackets in the source.
inline constexpr Index template_depth = 64;
/// A chain like a + b + c is a tree as deep as it is long, and freeing that recurses.
inline constexpr Index template_tag_tokens = 4000;
/// Of blocks, expressions and macros together, as they run.
inline constexpr Index template_evaluation_depth = 500;
/// Printing, comparing and freeing a value all recurse.
inline constexpr Index template_value_depth = 128;
/// The limit of Jinja's own sandbox.
inline constexpr Index template_range = 100'000;
/// In the units of jinja::Allowance, for variables of this size.
constexpr Index template_work(Index bytes) {
    return 128 * mebibyte + 256 * bytes;
}
constexpr Index template_output(Index bytes) {
    return mebibyte + 16 * bytes;
}

// The hub.

/// Any of a model's files other than weights.
inline constexpr Index companion_file = json_file;
/// The headers of one exchange, and likewise the text of an error.
inline constexpr Index http_overhead = mebibyte;
inline constexpr Index http_listing = 16 * mebibyte;
inline constexpr Index http_pages = 1000;
inline constexpr Index http_redirects = 10;

} // namespace vernier::limits
