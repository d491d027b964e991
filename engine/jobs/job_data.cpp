#include "engine/jobs/job_data.h"

#include "engine/io/tokenizer/tokenizer.h"

namespace vernier {
namespace {

constexpr Index default_text_row = 256;

/// 0 for what has none, like a pipe.
Index size_of_file(const fs::path& path) {
    std::error_code error;
    const std::uintmax_t bytes = fs::file_size(path, error);
    return error ? 0 : static_cast<Index>(bytes);
}

} // namespace

JobData read_job_data(JobOptions& options, Model& model, Monitor& monitor) {
    JobData data;
    const DecoderConfig& config = model.config();
    Index tokens = options.seq.value_or(std::min(default_text_row, config.context_length));
    if (!options.data.empty()) {
        const auto tokenize = [&](std::string_view text) {
            data.sizes.tokenizer_file = size_of_file(model.files().tokenizer());
            data.sizes.vocabulary = config.vocabulary_size;
            return Tokenizer::load(model.files().tokenizer(), monitor).encode(text, monitor);
        };
        data.rows = read_dataset(
            options.data, {config.vocabulary_size, tokens, options.seq.value_or(config.context_length), tokenize},
            monitor);
        data.sizes.data_file = size_of_file(options.data);
        data.sizes.dataset = data.rows.bytes();
        data.sizes.rows = data.rows.size();
        options.data = absolute_path(options.data);
        tokens = options.seq.value_or(data.rows.longest_row());
    }
    options.seq = tokens;
    if (tokens > config.context_length && !config.has_learned_positions()) {
        monitor.warn(fmt::format("--seq {} is longer than the {} tokens that the model was made for", tokens,
                                 config.context_length));
    }
    return data;
}

void require_data(const JobOptions& options) {
    if (options.data.empty()) {
        throw bad_input("--data is required: plain text, or JSONL of input_ids");
    }
}

} // namespace vernier
