#include "engine/formats/xlsx.h"

#include "engine/core/strings.h"
#include "engine/formats/limits.h"
#include "engine/formats/text.h"
#include "engine/formats/xml.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include <zip.h>

namespace vernier {
namespace {

using Attribute = XmlReader::Attribute;

class ZipArchive {
public:
    explicit ZipArchive(const fs::path& path)
        : path_(path.string()), archive_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
        if (!archive_) {
            throw bad_input("{}: the workbook or zip archive is damaged or cut short", path_);
        }
    }

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] bool has(const std::string& part) const {
        return zip_name_locate(archive_.get(), part.c_str(), ZIP_FL_NOCASE) >= 0;
    }

    [[nodiscard]] std::unique_ptr<XmlReader> xml(const std::string& part, XmlReader::Handlers handlers) const {
        const std::string source = fmt::format("{}: {}", path_, excerpt(part));
        zip_stat_t about{};
        zip_file_t* opened = zip_stat(archive_.get(), part.c_str(), ZIP_FL_NOCASE, &about) == 0
                                 ? zip_fopen_index(archive_.get(), about.index, 0)
                                 : nullptr;
        if (opened == nullptr) {
            throw bad_input("{}: {}", source, zip_strerror(archive_.get()));
        }
        const auto read = [source, size = about.size, file = std::shared_ptr<zip_file_t>(opened, zip_fclose),
                           done = 0.0]() mutable {
            std::string bytes(stream_block_bytes, '\0');
            const zip_int64_t count = zip_fread(file.get(), bytes.data(), bytes.size());
            if (count < 0) {
                throw bad_input("{}: {}", source, zip_file_strerror(file.get()));
            }
            bytes.resize(count);
            done += static_cast<double>(count);
            return StreamBlock{std::move(bytes), done / std::max(static_cast<double>(size), std::max(done, 1.0))};
        };
        return std::make_unique<XmlReader>(read, source, std::move(handlers));
    }

private:
    std::string path_;
    std::shared_ptr<zip_t> archive_;
};

/// The table that holds each of a workbook's texts once. All but its end is in a temporary file.
class SharedStrings {
public:
    void add(std::string_view text) {
        tail_ += text;
        ends_.push_back(ends_.back() + std::ssize(text));
        if (std::ssize(tail_) < 2 * mebibyte) {
            return;
        }
        if (!writer_) {
            const TemporaryFolder folder; // Removed at once, so that not even a killed process leaves the texts behind.
            writer_.emplace(folder.path() / "strings", File::Mode::CreateNew);
            reader_.emplace(writer_->path(), File::Mode::Read);
        }
        writer_->write(std::exchange(tail_, {}));
    }

    [[nodiscard]] std::optional<std::string> at(std::optional<Index> number) const {
        if (!number || *number >= std::ssize(ends_) - 1) {
            return std::nullopt;
        }
        const Index written = ends_.back() - std::ssize(tail_);
        std::string text(ends_[*number + 1] - ends_[*number], '\0');
        if (reader_ && ends_[*number] < written) {
            reader_->read_at(ends_[*number], std::as_writable_bytes(std::span(text)));
            return text;
        }
        return tail_.substr(ends_[*number] - written, text.size());
    }

private:
    std::vector<Index> ends_{0};
    std::string tail_;
    std::optional<File> writer_, reader_;
};

/// Gathers the runs of a text, without the readings that Japanese has above them.
class RichText {
public:
    void begin(std::string_view element) { is_phonetic_ = is_phonetic_ || element == "rPh"; }

    void end(std::string_view element, std::string_view text) {
        is_phonetic_ = is_phonetic_ && element != "rPh";
        if (element == "t" && !is_phonetic_) {
            text_ += unescaped(text);
        }
    }

    std::string take() { return std::exchange(text_, {}); }

    /// A character that XML cannot hold is written like _x000D_.
    static std::string unescaped(std::string_view text) {
        constexpr std::size_t length = 7;
        std::string plain;
        for (std::size_t i = 0; i < text.size(); ++i) {
            const std::string_view code = text.substr(i, length);
            std::uint16_t character = 0;
            if (code.size() == length && code.starts_with("_x") && code.ends_with('_') &&
                std::from_chars(&code[2], &code.back(), character, 16).ptr == &code.back()) {
                append_utf8(plain, character);
                i += length - 1;
            } else {
                plain += text[i];
            }
        }
        return plain;
    }

private:
    std::string text_;
    bool is_phonetic_ = false;
};

/// Whether a number format has letters of a date or a time, outside its quotes and brackets. [h] counts hours.
bool shows_date(std::string_view code) {
    std::string letters;
    for (std::size_t i = 0; i < code.size(); ++i) {
        if (code[i] == '"' || code[i] == '[') {
            i = std::min(code.find(code[i] == '"' ? '"' : ']', i + 1), code.size());
        } else if (code[i] == '\\' || code[i] == '_' || code[i] == '*') {
            ++i;
        } else {
            letters += code[i];
        }
    }
    return lowercase(letters).find_first_of("ymdhs") != std::string::npos &&
           lowercase(code).find("[h") == std::string::npos;
}

bool is_built_in_date(Index format) {
    return (format >= 14 && format <= 22) || (format >= 27 && format <= 36) || format == 45 || format == 47 ||
           (format >= 50 && format <= 58);
}

/// `days` count from the workbook's epoch. Less than one is a time of day.
std::string date_text(double days, bool counts_from_1904) {
    constexpr Index day = 86'400;
    const Index epoch = counts_from_1904 ? -24'107 : -25'569; // In days from 1970.
    const Index seconds = std::llround(days * day);
    const std::tm time = fmt::gmtime(seconds + epoch * day);
    if (seconds < day) {
        return fmt::format("{:%T}", time);
    }
    return seconds % day == 0 ? fmt::format("{:%F}", time) : fmt::format("{:%F %T}", time);
}

struct WorkbookParts {
    explicit WorkbookParts(const fs::path& path) : archive(path) {}

    ZipArchive archive;
    SharedStrings strings;
    std::vector<bool> is_date_style;
    bool counts_from_1904 = false;
};

/// Turns a sheet's elements into CSV.
class SheetReader {
public:
    SheetReader(std::shared_ptr<const WorkbookParts> book, const Workbook::Sheet& sheet)
        : book_(std::move(book)),
          xml_(book_->archive.xml(
              sheet.part, {std::bind_front(&SheetReader::begin, this), std::bind_front(&SheetReader::end, this)})) {}

    StreamBlock next() {
        while (std::ssize(csv_) < stream_block_bytes && xml_->read_block()) {
        }
        return {std::exchange(csv_, {}), xml_->share_read()};
    }

private:
    struct Cell {
        std::string reference;
        std::string type;
        Index style = 0;
        bool has_formula = false;
        std::optional<std::string> value;
    };

    void begin(std::string_view element, const Attribute& attribute) {
        text_.begin(element);
        if (element == "row") {
            const Index number = whole_number(attribute("r")).value_or(row_ + 1);
            if (number <= row_ || number > limits::sheet_rows) {
                throw bad_input("{}: row {} is out of place", book_->archive.path(), number);
            }
            csv_.append(number - std::exchange(row_, number) - 1, '\n');
            columns_ = 0;
        } else if (element == "c") {
            cell_ = {std::string(attribute("r")), std::string(attribute("t")),
                     whole_number(attribute("s")).value_or(0)};
        }
    }

    void end(std::string_view element, const std::string& text) {
        text_.end(element, text);
        cell_.has_formula = cell_.has_formula || element == "f";
        if (element == "v" && (!text.empty() || cell_.type == "str")) {
            cell_.value = RichText::unescaped(text);
        } else if (element == "is") {
            cell_.value = text_.take();
        } else if (element == "c") {
            write_cell();
        } else if (element == "row") {
            csv_ += '\n';
        }
    }

    [[nodiscard]] Error fault(std::string_view cause) const {
        return bad_input("{}: cell {}: {}", book_->archive.path(), excerpt(cell_.reference), cause);
    }

    void write_cell() {
        if (cell_.has_formula && !cell_.value) {
            throw fault("the formula has no stored result; open the file in a spreadsheet, and save it");
        }
        Index column = 0;
        for (const char c : std::string_view(cell_.reference).substr(0, 4)) {
            column = c >= 'A' && c <= 'Z' ? 26 * column + (c - 'A' + 1) : column;
        }
        column = column > 0 ? column : columns_ + 1;
        if (column <= columns_ || column > limits::record_columns) {
            throw fault("it is out of place");
        }
        csv_.append(column - std::max<Index>(std::exchange(columns_, column), 1), ',');
        if (cell_.value && cell_.type != "e") {
            csv_ += '"';
            for (const char c : text_of(*cell_.value)) {
                csv_.append(c == '"' ? 2 : 1, c);
            }
            csv_ += '"';
        }
    }

    [[nodiscard]] std::string text_of(const std::string& value) const {
        if (cell_.type == "s") {
            const std::optional<std::string> shared = book_->strings.at(whole_number(value));
            return shared ? *shared : throw fault("its text is missing from the workbook");
        }
        if (cell_.type == "b") {
            return value == "1" || value == "true" ? "TRUE" : "FALSE";
        }
        double number = 0;
        if ((!cell_.type.empty() && cell_.type != "n") || whole_prefix(value, number) != value.size()) {
            return value;
        }
        constexpr double last_day = 2'958'466; // The end of the year 9999.
        const bool is_date = cell_.style < std::ssize(book_->is_date_style) && book_->is_date_style[cell_.style];
        if (is_date && number >= 0 && number < last_day) {
            return date_text(number, book_->counts_from_1904);
        }
        return whole_number(value) ? value : fmt::format("{:.15g}", number);
    }

    /// How much of the text is a number.
    static std::size_t whole_prefix(std::string_view text, double& number) {
        const auto [end, error] = leading_number(text, number);
        return error == std::errc{} ? end - text.data() : 0;
    }

    std::shared_ptr<const WorkbookParts> book_;
    std::unique_ptr<XmlReader> xml_;
    std::string csv_;
    Index row_ = 0;
    Index columns_ = 0; ///< That this row has so far.
    Cell cell_;
    RichText text_;
};

/// The parts that the workbook refers to, by the reference's id and by the last word of its type.
std::map<std::string, std::string, std::less<>> related_parts(const ZipArchive& archive) {
    std::map<std::string, std::string, std::less<>> parts;
    const auto begin = [&](std::string_view /*element*/, const Attribute& attribute) {
        const std::string part = (fs::path("/xl") / attribute("Target")).lexically_normal().relative_path();
        const std::string kind = fs::path(attribute("Type")).filename();
        if (kind == "worksheet" || kind == "styles" || kind == "sharedStrings") {
            parts[kind == "worksheet" ? std::string(attribute("Id")) : "/" + kind] = part;
        }
    };
    archive.xml("xl/_rels/workbook.xml.rels", {begin})->read_all();
    return parts;
}

void read_styles(const std::string& part, WorkbookParts& book) {
    std::map<Index, bool> own_formats;
    bool is_for_cells = false;
    const auto begin = [&](std::string_view element, const Attribute& attribute) {
        const Index format = whole_number(attribute("numFmtId")).value_or(0);
        is_for_cells = is_for_cells || element == "cellXfs";
        if (element == "numFmt") {
            own_formats.emplace(format, shows_date(attribute("formatCode")));
        } else if (element == "xf" && is_for_cells) {
            book.is_date_style.push_back(own_formats.contains(format) ? own_formats[format] : is_built_in_date(format));
        }
    };
    const auto end = [&](std::string_view element, const std::string& /*text*/) {
        is_for_cells = is_for_cells && element != "cellXfs";
    };
    book.archive.xml(part, {begin, end})->read_all();
}

void read_strings(const std::string& part, WorkbookParts& book) {
    RichText string;
    const auto begin = [&](std::string_view element, const Attribute& /*attribute*/) { string.begin(element); };
    const auto end = [&](std::string_view element, const std::string& text) {
        string.end(element, text);
        if (element == "si") {
            book.strings.add(string.take());
        }
    };
    book.archive.xml(part, {begin, end})->read_all();
}

} // namespace

Workbook::Workbook(const fs::path& path) {
    const auto book = std::make_shared<WorkbookParts>(path);
    if (!book->archive.has("xl/workbook.xml")) {
        throw bad_input("{}: this zip archive is no .xlsx workbook; unpack it, or save the sheet as .xlsx or CSV",
                        path.string());
    }
    const auto parts = related_parts(book->archive);
    const auto begin = [&](std::string_view element, const Attribute& attribute) {
        if (element == "workbookPr") {
            book->counts_from_1904 = attribute("date1904") == "1" || attribute("date1904") == "true";
        } else if (const auto part = parts.find(attribute("id")); element == "sheet" && part != parts.end()) {
            sheets_.push_back(
                {std::string(attribute("name")), part->second, lowercase(attribute("state")).ends_with("hidden")});
        }
    };
    book->archive.xml("xl/workbook.xml", {begin})->read_all();
    if (sheets_.empty()) {
        throw bad_input("{}: the workbook has no sheet of cells", path.string());
    }
    for (const auto& [kind, read] : {std::pair{"/styles", &read_styles}, {"/sharedStrings", &read_strings}}) {
        if (const auto part = parts.find(kind); part != parts.end() && book->archive.has(part->second)) {
            read(part->second, *book);
        }
    }
    open_ = [book](const Sheet& sheet) {
        return std::bind_front(&SheetReader::next, std::make_shared<SheetReader>(book, sheet));
    };
}

} // namespace vernier
