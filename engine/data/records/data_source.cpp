#include "engine/data/records/data_source.h"

#include "engine/core/strings.h"
#include "engine/formats/compression.h"
#include "engine/formats/digest.h"
#include "engine/formats/parquet.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

namespace vernier {
namespace {

constexpr Index longest_pipe_in_memory = 2 * mebibyte;

fs::file_time_type time_written(const fs::path& path) {
    std::error_code ignored;
    return fs::last_write_time(path, ignored);
}

} // namespace

DataSource::DataSource(fs::path path, Monitor& monitor, const std::string& sheet) : path_(std::move(path)) {
    std::error_code ignored;
    if (is_folder(path_)) {
        throw file_error(path_, "read", EISDIR);
    }
    if (fs::is_regular_file(path_, ignored)) {
        written_ = time_written(path_);
        file_.emplace(path_, File::Mode::Read);
    } else {
        copy_pipe(monitor);
    }
    text_bytes_ = file_bytes_ = file_ ? file_->size() : std::ssize(content_);
    find_container(sheet, monitor);
    if (container_ != Container::Plain) {
        const BlockReader next = open();
        Index seen = 0;
        for (Index more = 1; more > 0 && seen < large_text_bytes; seen += more) {
            more = std::ssize(next().bytes);
        }
        text_bytes_ = seen < large_text_bytes ? seen : std::max(seen, file_bytes_);
    }
}

void DataSource::find_container(const std::string& sheet, Monitor& monitor) {
    const std::string start = open_file()().bytes;
    const bool is_parquet =
        start.starts_with(parquet_magic) || (start.starts_with("PAR1") && data_extension(path_) == ".parquet");
    if ((is_parquet || start.starts_with(zip_magic)) && !written_) {
        throw bad_input("{}: Parquet and workbooks are read from their end, and so not from a pipe", path_.string());
    }
    if (start.starts_with(zip_magic)) {
        container_ = Container::Workbook;
        choose_sheet(workbook_.emplace(path_).sheets(), sheet, monitor);
    } else if (is_parquet || is_compressed(start)) {
        container_ = is_parquet ? Container::Parquet : Container::Compressed;
    }
}

void DataSource::choose_sheet(const std::vector<Workbook::Sheet>& sheets, const std::string& name, Monitor& monitor) {
    std::vector<std::string> shown;
    for (const Workbook::Sheet& sheet : sheets) {
        if (!sheet.is_hidden) {
            shown.push_back(fmt::format("'{}'", excerpt(sheet.name)));
        }
    }
    const auto chosen = std::ranges::find_if(sheets, [&](const Workbook::Sheet& sheet) {
        return name.empty() ? !sheet.is_hidden : lowercase(sheet.name) == lowercase(name);
    });
    if (chosen == sheets.end()) {
        throw bad_input("{}: no sheet is named '{}'; --subset takes one of {}", path_.string(), excerpt(name),
                        fmt::join(shown, ", "));
    }
    if (name.empty() && shown.size() > 1) {
        monitor.warn(fmt::format("{}: of the sheets {}, the first is read; --subset names another", path_.string(),
                                 fmt::join(shown, ", ")));
    }
    sheet_ = *chosen;
}

void DataSource::copy_pipe(Monitor& monitor) {
    std::ifstream pipe(path_, std::ios::binary);
    if (!pipe) {
        throw file_error(path_, "open", errno);
    }
    std::optional<File> copy;
    std::string block(stream_block_bytes, '\0');
    while (pipe) {
        monitor.throw_if_stopped();
        content_.append(block, 0, pipe.read(block.data(), stream_block_bytes).gcount());
        if (pipe.bad()) {
            throw file_error(path_, "read", errno);
        }
        if (!copy && std::ssize(content_) > longest_pipe_in_memory) {
            const TemporaryFolder folder; // Removed at once, so that not even a killed process leaves the copy behind.
            copy.emplace(folder.path() / "pipe", File::Mode::CreateNew);
            file_.emplace(copy->path(), File::Mode::Read);
        }
        if (copy) {
            copy->write(content_);
            content_.clear();
        }
    }
}

BlockReader DataSource::open_file() const {
    return [this, offset = Index{0}]() mutable {
        std::string block(std::min(stream_block_bytes, file_bytes_ - offset), '\0');
        if (file_) {
            file_->read_at(offset, std::as_writable_bytes(std::span(block)));
        } else {
            content_.copy(block.data(), block.size(), offset);
        }
        offset += std::ssize(block);
        return StreamBlock{std::move(block),
                           static_cast<double>(offset) / static_cast<double>(std::max<Index>(file_bytes_, 1))};
    };
}

BlockReader DataSource::open() const {
    if (workbook_) {
        return workbook_->as_csv(sheet_);
    }
    if (container_ == Container::Parquet) {
        return parquet_as_jsonl(path_);
    }
    return container_ == Container::Compressed ? decompressed(open_file(), path_) : open_file();
}

std::string DataSource::digest(Monitor& monitor) const {
    Meter meter(monitor, "read", Progress::Unit::Bytes, file_bytes_);
    Digest hash;
    const BlockReader next = open_file();
    for (std::string block = next().bytes; !block.empty(); block = next().bytes) {
        monitor.throw_if_stopped();
        hash.add(block);
        meter.advance(std::ssize(block));
    }
    return hash.add(sheet_.part).finish();
}

void DataSource::require_unchanged() const {
    if (written_ && *written_ != time_written(path_)) {
        throw bad_input("{}: the file changed while it was read", path_.string());
    }
}

std::string data_extension(const fs::path& path) {
    const std::string last = lowercase(path.extension().string());
    return last == ".gz" || last == ".zst" || last == ".zstd" ? lowercase(path.stem().extension().string()) : last;
}

} // namespace vernier
