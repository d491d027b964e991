#pragma once

#include "engine/data/input_sizes.h"
#include "engine/data/records/layout.h"
#include "engine/data/records/tokenize_file.h"
#include "engine/data/row_stats.h"
#include "engine/hub/model_files.h"

namespace vernier {

/// A data file, as far as it has been read.
struct DataFile {
    std::string path;
    Layout layout;
    Dataset rows;
    Remarks remarks;
    RowStats stats;
    std::size_t source = 0; ///< Which of the user's names it comes from.
    std::string sheet;
    bool may_lack_turns = false; ///< It is one of several, so --user and --assistant may be meant for another.
    bool is_later_shard = false;
    bool has_large_source = false; ///< Then even a small file is not held in memory.
};

enum class RowPacking : std::uint8_t { None, InOrder, Tight };

/// Which files are read, and how, for one language model.
struct DataConfig {
    std::string path;            ///< See data_names.h.
    std::vector<double> weights; ///< None, or for each name how often an epoch has each of its rows.
    std::string validation_path;
    DataFormat format;
    ChatOptions chat;
    std::optional<Index> row_tokens; ///< If the user has said.
    bool skips_bad_rows = false;
    bool truncates = false;
    RowPacking packing = RowPacking::None;
    Index threads = 1;
    Index vocabulary_size = 0;
    Index context_length = 0;
    std::optional<RowForm> form = RowForm::Examples; ///< If empty, that of the first file.

    /// The length of the rows that plain text is cut into.
    [[nodiscard]] Index text_row_tokens() const { return row_tokens.value_or(std::min<Index>(256, context_length)); }
};

/// Reads data files for one model. Its arguments must outlive it.
class DataReader {
public:
    enum class OnBadRow : std::uint8_t { Stop, List };

    DataReader(const DataConfig& config, ModelFiles& files, Monitor& monitor);

    /// The files of --data or of --val-data, which are not read yet.
    [[nodiscard]] std::vector<DataFile> find_files(bool for_validation) const;
    /// Visits each record of a file, without tokenizing it.
    void for_each_record(DataFile& file, const std::function<void(const RawRecord&, const Tokenizing&)>& visit);
    /// Fills in `file`, whose path is set. If it throws an Error, `file` keeps what had been found by then.
    void read(DataFile& file, OnBadRow on_bad_row);
    /// Throws an Error if nothing can be learned from a file, and warns of all that is left out of it.
    void review(const DataFile& file) const;
    /// Warns of options that none of the files so far had a use for.
    void review_options() const;

    /// Loads the tokenizer, the first time.
    Encoder& encoder();
    /// See Encoder::companions().
    [[nodiscard]] Companions companions() const;
    /// Of the rows so far.
    [[nodiscard]] RowForm form() const { return form_.value_or(RowForm::Examples); }
    [[nodiscard]] bool has_conversations() const { return has_conversations_; }
    /// See Encoder::date().
    [[nodiscard]] std::string date() const { return encoder_ ? encoder_->date() : ""; }
    /// See RunData.
    [[nodiscard]] bool is_read_as_first() const { return is_read_as_first_; }
    [[nodiscard]] const InputSizes& sizes() const { return sizes_; }

private:
    [[nodiscard]] Tokenizing prepare_for(const DataSource& source, DataFile& file);
    [[nodiscard]] Tokenized tokenize(const DataSource& source, const Tokenizing& how, OnBadRow on_bad_row,
                                     bool is_large);

    const DataConfig* config_;
    ModelFiles* files_;
    Monitor* monitor_;
    std::optional<Encoder> encoder_;
    std::optional<RowForm> form_;
    bool has_records_ = false;
    bool has_turns_ = false;
    bool has_conversations_ = false;
    bool is_read_as_first_ = true;
    InputSizes sizes_;
};

/// Takes the rows out of them.
Dataset joined_rows(std::span<DataFile> files);

/// Throws an Error for the first bad row, if there is one.
void refuse_bad_rows(const std::string& path, const Remarks& remarks);

} // namespace vernier
