#include "engine/data/run_data.h"
#include "engine/formats/safetensors.h"
#include "engine/formats/text.h"
#include "engine/train/open_workload.h"
#include "tests/support/support.h"

using namespace vernier;
using namespace vernier::testing;

namespace {

std::string with_length(const std::string& header, std::size_t data_bytes) {
    const std::uint64_t length = header.size();
    return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header + std::string(data_bytes, '\0');
}

std::string entry(const char* name, const char* shape, int begin, int end, const char* dtype = "F32") {
    return fmt::format(R"("{}":{{"dtype":"{}","shape":{},"data_offsets":[{},{}]}})", name, dtype, shape, begin, end);
}

std::vector<std::int32_t> listed(std::span<const std::int32_t> values) {
    return {values.begin(), values.end()};
}

} // namespace

class FilesTest : public QObject {
    Q_OBJECT

    TemporaryFolder folder_;

    fs::path file_with(const std::string& name, const std::string& content) {
        write_file(folder_.path() / name, content);
        return folder_.path() / name;
    }

    /// For a model of 53 tokens.
    Dataset read(const std::string& name, const std::string& content) {
        Monitor quiet;
        const RunOptions options{.model = fixture("models/gpt2"), .data = file_with(name, content), .seq = 4};
        return open_workload(options, quiet).data.rows;
    }

private Q_SLOTS:
    void an_unfinished_file_leaves_no_trace() {
        const TemporaryFolder folder;
        write_file(folder.path() / "kept", "old");
        {
            const Staged staged(folder.path() / "kept");
            File(staged.path(), File::Mode::CreateNew).write("new");
        }
        QCOMPARE(read_file(folder.path() / "kept", 10), "old");
        QCOMPARE(std::distance(fs::directory_iterator(folder.path()), {}), 1);
    }

    void scalars_and_empty_tensors_are_legal_in_any_order() {
        const std::string header = "{" + entry("a", "[0,3]", 4, 4) + "," + entry("b", "[2]", 4, 8, "BF16") + "," +
                                   entry("c", "[]", 0, 4) + "}";
        const StoredTensors tensors = open_safetensors(file_with("good", with_length(header, 8)));
        QCOMPARE(tensors.at("b").offset, 8 + std::ssize(header) + 4);
        QCOMPARE(tensors.at("c").shape.elements(), 1);
    }

    void inconsistent_safetensors_are_refused() {
        const auto open = [&](const std::string& entries, std::size_t bytes) {
            return open_safetensors(file_with("bad", with_length("{" + entries + "}", bytes)));
        };
        const std::string first = entry("a", "[2]", 0, 8) + ",";
        VERIFY_ERROR("bad: the file is cut short", open(entry("a", "[2]", 0, 8), 7));
        VERIFY_ERROR("1 trailing bytes", open(entry("a", "[2]", 0, 8), 9));
        VERIFY_ERROR("b overlaps", open(first + entry("b", "[2]", 4, 12), 12));
        VERIFY_ERROR("b follows a gap", open(first + entry("b", "[2]", 12, 20), 20));
        VERIFY_ERROR("a: F32 of shape [3] takes 12 bytes", open(entry("a", "[3]", 0, 8), 8));
        VERIFY_ERROR("too large", open(entry("a", "[4294967296,4294967296]", 0, 0), 0));
        VERIFY_ERROR("a.dtype", open(entry("a", "[2]", 0, 8, "F33"), 8));
        VERIFY_ERROR("a.data_offsets", open(entry("a", "[2]", 8, 0), 8));
        VERIFY_ERROR("not valid JSON", open("a", 0));
        VERIFY_ERROR("nests deeper", open(std::string(5000, '['), 0));
        VERIFY_ERROR("not a safetensors file", open_safetensors(file_with("bad", "<html>an error page</html>")));
        VERIFY_ERROR("git lfs pull", open_safetensors(file_with("bad", "version https://git-lfs")));
    }

    void an_index_cannot_leave_its_folder() {
        const fs::path index = file_with("index", R"({"weight_map": {"a": "../elsewhere"}})");
        VERIFY_ERROR("in the same folder", open_shards(index, [](const std::string& name) { return fs::path(name); }));
    }

    void text_is_cut_into_rows() {
        Dataset data;
        data.add_text(std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
        data.set_row_tokens(4);
        QCOMPARE(data.size(), 3);
        QCOMPARE(listed(data[2].ids), (std::vector{8, 9}));
        QCOMPARE(count_targets(data.rows()), 3 + 3 + 1);
        data.set_row_tokens(9);
        QCOMPARE(data.size(), 1);
    }

    void text_is_kept_exactly_whatever_its_encoding() {
        using namespace std::string_literals;
        for (const std::string& content :
             {"a\r\n"s, "\xEF\xBB\xBF\x61\r\n"s, "\xFF\xFE\x61\0\r\0\n\0"s, "\xFE\xFF\0a\0\r\0\n"s}) {
            QCOMPARE(read_text(file_with("a.txt", content), 100), "a\r\n");
        }
        VERIFY_ERROR("a.txt: line 2: byte 0xE9 is not UTF-8", read_text(file_with("a.txt", "one\ncaf\xE9 two"), 100));
    }

    void a_character_may_straddle_two_blocks() {
        TextDecoder decoder("a.txt");
        QCOMPARE(decoder.decode("\xFF\xFE\x3E\xD8\x89", false), "");
        QCOMPARE(decoder.decode("\xDD", true), "🦉");
    }

    void records_keep_their_labels() {
        const Dataset data =
            read("a.JSONL", "{\"input_ids\":[1,2,3],\"labels\":[-100,-100,3]}\r\n\r\n{\"input_ids\":[1,2,3,4,5]}\n"
                            "{\"input_ids\":[7,8,0],\"attention_mask\":[1,1,0]}");
        QCOMPARE(listed(data[0].labels), (std::vector<std::int32_t>{-100, -100, 3}));
        QCOMPARE(listed(data[1].labels), (std::vector<std::int32_t>{1, 2, 3, 4}));
        QCOMPARE(listed(data[2].ids), (std::vector<std::int32_t>{7, 8}));
    }

    void a_bad_record_is_named_by_line() {
        const auto second_line = [&](const std::string& record) {
            return read("a.jsonl", "{\"input_ids\":[1,2]}\n" + record);
        };
        VERIFY_ERROR("a.jsonl: line 2: input_ids: id 120 at position 1 is outside",
                     second_line(R"({"input_ids":[1,120]})"));
        VERIFY_ERROR("line 2: labels: id -1", second_line(R"({"input_ids":[1,2],"labels":[1,-1]})"));
        VERIFY_ERROR("line 2: labels: there are 1 labels for 2", second_line(R"({"input_ids":[1,2],"labels":[1]})"));
        VERIFY_ERROR("line 2: input_ids[1]: expected a whole number", second_line(R"({"input_ids":[1,2.5]})"));
        VERIFY_ERROR("line 2: attention_mask", second_line(R"({"input_ids":[1,2],"attention_mask":[0,1]})"));
        VERIFY_ERROR("line 2: expected a record", second_line(R"({"text":"hello"})"));
        VERIFY_ERROR("line 2: not valid JSON", second_line(R"({"input_ids":[1,)"));
        VERIFY_ERROR("no targets", read("a.jsonl", R"({"input_ids":[1,2],"labels":[1,-100]})"));
    }
};

QTEST_APPLESS_MAIN(FilesTest)
#include "files_test.moc"
