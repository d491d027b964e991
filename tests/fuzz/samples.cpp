#include "tests/fuzz/samples.h"

#include "engine/formats/gpu_file.h"
#include "engine/formats/policy_file.h"
#include "engine/tools/export.h"
#include "tests/fuzz/files.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>

namespace vernier::fuzz::samples {
namespace {

using namespace std::string_literals;

/// In the order of their names, so that a seed means the same everywhere.
std::vector<fs::path> fixtures_in(std::string_view folder) {
    std::vector<fs::path> paths = list_folder(fixture(folder));
    std::ranges::sort(paths);
    return paths;
}

std::string header_and_data(const std::string& file) {
    std::uint64_t length = 0;
    std::memcpy(&length, file.data(), sizeof length);
    return joined(file.substr(sizeof length, length), file.substr(sizeof length + length));
}

std::string npy(const std::string& header, std::size_t data_bytes) {
    return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + std::string(data_bytes, '\1');
}

} // namespace

std::vector<std::string> safetensors() {
    const std::string adapter = fixture_text("run-v1-checkpoint/adapter/adapter_model.safetensors");
    return {adapter, header_and_data(adapter),
            joined(R"({"__metadata__": {"format": "pt"},
                       "a": {"dtype": "BF16", "shape": [2, 3], "data_offsets": [0, 12]},
                       "b": {"dtype": "F64", "shape": [], "data_offsets": [12, 20]},
                       "c": {"dtype": "F16", "shape": [0, 4], "data_offsets": [20, 20]},
                       "d": {"dtype": "I64", "shape": [1], "data_offsets": [20, 28]},
                       "e": {"dtype": "U8", "shape": [3], "data_offsets": [28, 31]}})",
                   std::string(31, '\1'))};
}

/// Each is also there as its metadata in JSON and then itself, since changed bytes seldom make other sound values.
std::vector<std::string> gguf_files() {
    std::vector<std::string> all;
    for (const auto& [model, tokenizer] :
         {std::pair("llama-llama3-bf16", "llama3"), std::pair("gemma4-k-eq-v", "gemma")}) {
        const std::string tokens = fixture_text(fmt::format("tokenizers/{}.json", tokenizer));
        Json config = Json::parse(fixture_text(fmt::format("models/{}/config.json", model)));
        config["vocab_size"] = 400;
        put("sample/tokenizer.json", tokens);
        const fs::path path = scratch(fmt::format("sample/{}.gguf", model));
        Monitor quiet;
        if (!path_exists(path)) {
            export_job({.model = put("sample/config.json", config.dump())}, {.format = "gguf", .to = path}, quiet);
        }
        all.push_back(read_file(path, mebibyte));
        all.push_back(joined(whole_metadata(open_gguf(path)).root().dump(), all.back()));
    }
    return all;
}

std::vector<std::string> arrays() {
    return {npy("{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }\n", 24),
            npy("{'descr': '>i8', 'fortran_order': False, 'shape': (2,), }\n", 16),
            "\0\0\x08\2\0\0\0\2\0\0\0\3abcdef"s};
}

std::vector<std::string> configs() {
    std::vector<std::string> all;
    for (const fs::path& model : fixtures_in("models")) {
        all.push_back(fixture_text((model / "config.json").string()));
    }
    return all;
}

std::vector<std::string> tokenizers() {
    std::vector<std::string> all;
    for (const fs::path& path : fixtures_in("tokenizers")) {
        if (path.filename() != "expected.json") {
            all.push_back(
                joined(fixture_text(path.string()), " It's 2024,\r\n\tna\u00EFve <s>\u4E16\U0001F600  <|im_end|>"));
        }
    }
    return all;
}

std::vector<std::string> templates() {
    std::vector<std::string> all;
    for (const fs::path& path : fixtures_in("chat_templates")) {
        // That one tries the language out, and prints no conversation.
        const bool needs_messages = path.filename() == "language.jinja";
        all.push_back(fixture_text(path.string()) +
                      (needs_messages ? "{% for m in messages %}{{ m }}<|im_end|>{% endfor %}{{ tools }}" : ""));
    }
    return all;
}

std::vector<std::string> data_files() {
    return {joined("txt", "\xEF\xBB\xBFTo be,\r\nor not\n"),
            joined("txt", "\xFF\xFEh\0i\0\n\0"s),
            joined("jsonl", "{\"text\": \"a\"}\n\n{\"text\": \"b\\u00e9\"}\n"),
            joined("jsonl", "{\"input_ids\": [1, 2, 3], \"labels\": [-100, 2, 3]}\n{\"input_ids\": [4, 5]}"),
            joined("jsonl", nlohmann::json::parse(conversation_with_tools).dump()),
            joined("json", R"([{"instruction": "Add", "input": "1 1", "output": "2"}, {"instruction": "]"}])"),
            joined("json", R"([{"conversations": [{"from": "human", "value": "a"}, {"from": "gpt", "value": "b"}]}])"),
            joined("csv", "prompt,completion\r\n\"a,\"\"b\"\"\nc\",null\r\nNA,d\r\n"),
            joined("csv", "A title\n\nid;text\n1;a\n2;b\n"),
            joined("tsv", "prompt\tcompletion\na\tb\n")};
}

std::vector<std::string> workbooks() {
    return {
        joined(R"(<sheet><row r="2"><c r="B2" t="s"><v>0</v></c><c t="inlineStr"><is><t>completion</t></is></c></row>
                      <row><c r="B3" s="1"><v>45351.5</v></c><c t="b"><f>1</f><v>1</v></c></row></sheet>)",
               "<sst><si><r><t>pro</t></r><rPh><t>a</t></rPh><t>_x006D_pt</t></si></sst>")};
}

std::vector<std::string> yaml_files() {
    return {"# A run\nmodel: &a gpt2\ndata: [a.csv, *a]\nlr: 1e-4\npack: True\nsystem: |\n  Be brief.\npolicy: "
            "{version: 1}\n"};
}

std::vector<std::string> policies() {
    std::vector<std::string> all{fixture_text("policy-v1.json")};
    for (const std::string_view name : preset_names()) {
        all.push_back(policy_text(load_policy(std::string(name))));
    }
    return all;
}

std::vector<std::string> checkpoints() {
    const std::string folder = "run-v1-checkpoint/checkpoints/step-000003/";
    return {
        joined(fixture_text(folder + "checkpoint.json"), header_and_data(fixture_text(folder + "state.safetensors")))};
}

std::vector<std::string> runs() {
    std::vector<std::string> all;
    for (const std::string run : {"run-v1", "run-v1-checkpoint", "run-v1-diverged"}) {
        all.push_back(joined(fixture_text(run + "/run.json"), fixture_text(run + "/events.jsonl")));
    }
    return all;
}

std::vector<std::string> calibrations() {
    return {fixture_text("calibration-v1.json")};
}

std::vector<std::string> tunings() {
    return {fixture_text("tuning-v1.json")};
}

std::vector<std::string> devices() {
    return {fixture_text("device-v1.json"), gpu_text(load_gpu("h100"))};
}

std::vector<std::string> graphs() {
    return {fixture_text("graph-v1.json")};
}

} // namespace vernier::fuzz::samples
