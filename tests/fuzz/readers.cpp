#include "tests/fuzz/readers.h"

#include "engine/core/monitor.h"
#include "engine/data/records/tokenize_file.h"
#include "engine/formats/arrays.h"
#include "engine/formats/calibration_file.h"
#include "engine/formats/digest.h"
#include "engine/formats/gpu_file.h"
#include "engine/formats/policy_file.h"
#include "engine/formats/report/html.h"
#include "engine/formats/safetensors.h"
#include "engine/models/model.h"
#include "engine/models/open_model.h"
#include "engine/nn/network/graph_file.h"
#include "engine/options/option_table.h"
#include "engine/planner/prediction.h"
#include "engine/results/calibration_report.h"
#include "engine/results/report.h"
#include "engine/text/chat/chat_format.h"
#include "engine/text/chat/conversation.h"
#include "engine/text/chat/encoder.h"
#include "engine/text/tokenizer/detokenizer.h"
#include "engine/tools/plan.h"
#include "engine/train/resume.h"
#include "engine/train/train.h"
#include "tests/fuzz/files.h"
#include "tests/fuzz/samples.h"

#include <nlohmann/json.hpp>

#include <zip.h>

namespace vernier::fuzz {
namespace {

TrainMonitor silence;

RunOptions small_job(const fs::path& model) {
    return {.model = model, .device = "cpu", .threads = 1, .batch = 2, .tuning = "off"};
}

PlanReport plan_gpt2(const std::function<void(RunOptions&)>& change) {
    RunOptions options = small_job(fixture("models/gpt2/config.json"));
    change(options);
    return plan_regardless(options, Purpose::Train, silence);
}

/// Random bytes are hardly ever the length of a header, so one that is JSON gets its length here.
std::string safetensors_from(std::string_view input) {
    if (!input.starts_with('{')) {
        return std::string(input);
    }
    const auto [header, data] = parts_of(input);
    const std::uint64_t length = header.size();
    return std::string(reinterpret_cast<const char*>(&length), sizeof length).append(header).append(data);
}

void read_elements(const StoredArray& array) {
    std::vector<double> elements(array.shape.elements());
    array.read(0, elements);
}

void safetensors(std::string_view input) {
    const fs::path path = put("model.safetensors", safetensors_from(input));
    for (const auto& [name, tensor] : open_safetensors(path)) {
        if (tensor.dtype && is_float(*tensor.dtype)) {
            std::vector<float> elements(tensor.shape.elements());
            tensor.read(0, DType::F32, std::as_writable_bytes(std::span(elements)));
        }
    }
    for (const auto& [name, array] : read_arrays(path)) {
        read_elements(array);
    }
}

/// JSON before a file takes the place of its metadata.
fs::path gguf_from(std::string_view input) {
    if (!input.starts_with('{')) {
        return put("model.gguf", input);
    }
    const auto [json, file] = parts_of(input);
    const JsonDocument metadata(json, "metadata");
    for (const auto& [key, value] : metadata.root().members()) {
        const auto kind = [](const Json& item) { return item.is_number() ? Json::value_t::number_float : item.type(); };
        const Json items = value.is_array() ? value.raw() : Json::array({value.raw()});
        if (std::ranges::any_of(items, [&](const Json& item) {
                return item.is_structured() || item.is_null() || kind(item) != kind(items[0]);
            })) {
            throw value.error("GGUF has no such value");
        }
    }
    std::vector<TensorToWrite> tensors;
    for (const auto& [name, tensor] : open_gguf(put("tensors.gguf", file)).tensors) {
        const TensorType type{tensor.dtype.value_or(DType::F32), tensor.shape};
        tensors.push_back({name, type, [type](File& to) { to.write(std::string(type.bytes(), '<')); }});
    }
    fs::remove(scratch("model.gguf"));
    write_gguf(scratch("model.gguf"), metadata.root().raw(), tensors);
    return scratch("model.gguf");
}

void gguf(std::string_view input) {
    const std::unique_ptr<Model> model = open_model(gguf_from(input), silence);
    for (const auto& [name, tensor] : model->weights()) {
        (void)is_finite(tensor.elements(), {DType::F32, tensor.shape});
    }
    (void)Encoder(model->files(), {}, silence).document("It's 2024, na\u00EFve <s>");
}

void array(std::string_view input) {
    read_elements(read_array(put("array", input)));
}

void config(std::string_view input) {
    constexpr std::size_t most_planned_layers = 8; // More take longer, and are like these.
    const fs::path path = put("config/config.json", input);
    const std::unique_ptr<Model> model = open_model(path, silence);
    if (language_model(*model).config().layers.size() <= most_planned_layers) {
        (void)model->parameter_count();
        (void)plan_regardless(small_job(path), input.size() % 2 == 0 ? Purpose::Train : Purpose::Generate, silence);
    }
}

void tokenizer(std::string_view input) {
    const auto [spec, text] = parts_of(input);
    const JsonDocument document(spec, "tokenizer.json");
    const Tokenizer loaded(document.root(), silence);
    (void)loaded.last_safe_cut(text);
    const std::vector<TokenId> ids = loaded.encode(text, silence);
    const Detokenizer detokenizer(document.root());
    (void)detokenizer.decode(ids);
    TextStream stream(detokenizer, {});
    for (const TokenId id : ids) {
        (void)stream.add(id);
    }
    (void)stream.flush();
}

void chat_template(std::string_view input) {
    static const Tokenizer tokens = Tokenizer::load(fixture("tokenizers/qwen.json"), silence);
    static const auto record = nlohmann::ordered_json::parse(conversation_with_tools);
    const SpecialTokens special{{{"bos_token", "<|im_start|>"}, {"eos_token", "<|im_end|>"}}};
    jinja::Dict variables;
    variables.set(jinja::date_variable, "2024-07-26");
    const ChatFormat format(jinja::Template(input, "template"), special, tokens, variables, "");
    Conversation conversation;
    conversation.add_messages(record["messages"]);
    conversation.add_tools(record["tools"]);
    const ChatFormat::Transcript transcript = format.transcript(conversation);
    for (const auto [span, message] : transcript.replies) {
        ensure(0 <= span.begin && span.begin <= span.end && span.end <= std::ssize(transcript.text),
               "a reply lies within its transcript");
    }
    (void)format.prompt(conversation);
}

Encoder chat_encoder() {
    put("chat/config.json", fixture_text("models/gpt2/config.json"));
    put("chat/tokenizer.json", fixture_text("tokenizers/qwen.json"));
    put("chat/chat_template.jinja", fixture_text("chat_templates/forgetful.jinja"));
    ModelFiles files(scratch("chat"), silence);
    Encoder encoder(files, {}, silence);
    encoder.prepare_chat(silence);
    return encoder;
}

/// The input's first part is the file's extension.
void data(std::string_view input) {
    static const Encoder encoder = chat_encoder();
    const auto [extension, content] = parts_of(input);
    const std::set<std::string_view> known{"txt", "jsonl", "json", "csv", "tsv"};
    const DataSource source(put(fmt::format("data.{}", known.contains(extension) ? extension : "x"), content), silence);
    const Layout layout = find_layout(source, {}, silence);
    if (!layout.problem.empty()) {
        throw bad_input("{}", layout.problem);
    }
    const auto check = [](const Tokenized& part) {
        part.data.for_each([](const Row& row) { ensure(row.ids.size() == row.labels.size(), "each id has a label"); });
    };
    tokenize_file(source, {&layout, &encoder, 1000}, 1, check, silence);
}

/// The input is a sheet and then its shared strings, since changed bytes of an archive would only fail its checksums.
void workbook(std::string_view input) {
    const auto [sheet, strings] = parts_of(input);
    const std::map<std::string, std::string_view> parts{
        {"xl/workbook.xml", R"(<workbook><sheet name="a" r:id="1"/></workbook>)"},
        {"xl/_rels/workbook.xml.rels",
         R"(<all><a Id="1" Type="/worksheet" Target="a"/><a Type="/sharedStrings" Target="b"/>
                                          <a Type="/styles" Target="c"/></all>)"},
        {"xl/a", sheet},
        {"xl/b", strings},
        {"xl/c", R"(<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs>)"}};
    const fs::path path = put("data.xlsx", "");
    zip_t* archive = zip_open(path.c_str(), ZIP_TRUNCATE, nullptr);
    for (const auto& [name, text] : parts) {
        zip_file_add(archive, name.c_str(), zip_source_buffer(archive, text.data(), text.size(), 0), 0);
    }
    ensure(zip_close(archive) == 0, "the archive is written");
    fuzz::data(joined("x", read_file(path, mebibyte)));
}

void yaml(std::string_view input) {
    (void)read_options(put("options.yaml", input), run_groups());
}

void policy(std::string_view input) {
    const fs::path path = put("policy.json", input);
    const std::string text = policy_text(load_policy(path));
    ensure(policy_text(parse_policy(text)) == text, "a policy is read as it was written");
    (void)plan_gpt2([&](RunOptions& options) { options.policy = path; });
}

/// Its description and its tensors, with checksums that fit. The run goes on from it for a step.
void checkpoint(std::string_view input) {
    const auto [description, tensors] = parts_of(input);
    fs::remove_all(scratch("run"));
    fs::copy(fixture("run-v1-checkpoint"), scratch("run"), fs::copy_options::recursive);
    std::string checksums;
    for (const auto& [name, content] : {std::pair("checkpoint.json", std::string(description)),
                                        std::pair("state.safetensors", safetensors_from(tensors))}) {
        put(fmt::format("run/checkpoints/step-000003/{}", name), content);
        checksums += fmt::format("{}  {}\n", Digest().add(content).finish(), name);
    }
    put("run/checkpoints/step-000003/SHA256SUMS", checksums);
    RunOptions options = options_to_resume(scratch("run"));
    options.model = fixture("models/gpt2");
    options.data = fixture("models/gpt2/rows.jsonl");
    options.threads = 1;
    options.steps = 4;
    (void)report_document(scratch("run"));
    (void)resume(options, silence);
}

/// Its run.json and its events.
void run(std::string_view input) {
    const auto [options, events] = parts_of(input);
    put("logged/run.json", options);
    put("logged/events.jsonl", events);
    (void)report::html_of(report_document(scratch("logged")));
}

void calibration(std::string_view input) {
    static const PlanReport planned = plan_gpt2([](RunOptions& /*options*/) {});
    const Calibration loaded = load_calibration(put("calibration.json", input));
    (void)report::html_of(calibration_document(loaded));
    (void)calibration_csv(loaded);
    (void)predict_step(*planned.plan, {}, loaded);
}

void tuning(std::string_view input) {
    (void)plan_gpt2([&](RunOptions& options) {
        options.policy = "bf16-mixed"; // The sample names the products of this job.
        options.seq = 16;
        options.tuning = put("tuning.json", input);
    });
}

void device(std::string_view input) {
    const fs::path path = put("device.json", input);
    const auto plan_for_it = [&](RunOptions& options) {
        options.device = "auto";
        options.threads.reset();
        options.target = path;
    };
    (void)load_gpu(path);
    (void)predict_step(plan_gpt2(plan_for_it), silence);
}

void graph(std::string_view input) {
    const auto rewritten = [](std::string_view text) {
        return network::graph_text(network::read_graph(JsonDocument(text, "graph.json").root()));
    };
    const std::string text = rewritten(input);
    ensure(rewritten(text) == text, "a graph is read as it was written");
    (void)plan_regardless(small_job(put("network/graph.json", input)), Purpose::Train, silence);
}

} // namespace

bool Reader::accepts(std::string_view input) const {
    try {
        read(input);
        return true;
    } catch (const Error& error) {
        ensure(error.what()[0] != '\0', "a refusal gives its cause");
        return false;
    }
}

const std::vector<Reader>& readers() {
    static const std::vector<Reader> all{
        {"safetensors", samples::safetensors, safetensors},
        {"gguf", samples::gguf_files, gguf},
        {"array", samples::arrays, array},
        {"config", samples::configs, config},
        {"tokenizer", samples::tokenizers, tokenizer},
        {"template", samples::templates, chat_template},
        {"data", samples::data_files, data},
        {"workbook", samples::workbooks, workbook},
        {"yaml", samples::yaml_files, yaml},
        {"policy", samples::policies, policy},
        {"checkpoint", samples::checkpoints, checkpoint},
        {"run", samples::runs, run},
        {"calibration", samples::calibrations, calibration},
        {"tuning", samples::tunings, tuning},
        {"device", samples::devices, device},
        {"graph", samples::graphs, graph},
    };
    return all;
}

} // namespace vernier::fuzz
