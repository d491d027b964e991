#include "engine/models/weights.h"

#include "engine/core/random.h"
#include "engine/core/thread_pool.h"
#include "engine/core/units.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

/// Weights move through a buffer this many elements long, so loading and saving add almost nothing to the peak.
constexpr Index block_elements = 1 << 19;

/// A part of a parameter, and the host's buffer for it.
struct Block {
    Index first;
    Index count;
    BufferView on_device;
    std::span<std::byte> on_host;
};

/// Walks through parameters a block at a time, and reports the progress.
class BlockWalker {
public:
    BlockWalker(Executable& executable, std::string_view stage, Monitor& monitor)
        : executable_(&executable),
          monitor_(&monitor),
          progress_{stage, Progress::Unit::Bytes},
          buffer_(block_elements * sizeof(double)) {
        const Graph& graph = executable.plan().graph;
        for (const ValueId id : graph.sources(Role::Parameter)) {
            progress_.total += graph[id].type.bytes();
        }
    }

    template <class Visit>
    void walk(ValueId parameter, const Visit& visit) {
        const TensorType& type = executable_->plan().graph[parameter].type;
        const Index size = size_of(type.dtype);
        for (Index first = 0; first < type.shape.elements(); first += block_elements) {
            const Index count = std::min(block_elements, type.shape.elements() - first);
            visit(Block{first, count, executable_->view(parameter).part(first * size, count * size),
                        std::span(buffer_).first(count * size)});
            progress_.done += count * size;
            progress_.seconds = stopwatch_.seconds();
            monitor_->progress(progress_);
        }
    }

    /// Hands on each block of a parameter, converted.
    template <class Visit>
    void read_as(ValueId parameter, DType dtype, const Visit& visit) {
        std::vector<std::byte> converted;
        walk(parameter, [&](const Block& block) {
            executable_->stream().download(block.on_device, block.on_host);
            executable_->wait();
            converted.resize(block.count * size_of(dtype));
            convert(executable_->plan().graph[parameter].type.dtype, block.on_host, dtype, converted);
            visit(std::span<const std::byte>(converted));
        });
    }

private:
    Executable* executable_;
    Monitor* monitor_;
    Progress progress_;
    Stopwatch stopwatch_;
    std::vector<std::byte> buffer_;
};

/// Each value depends on the seed, the parameter's name and its own index, and so not on the threads.
void draw(const ParameterSpec& spec, Index seed, const Block& block, DType dtype, ThreadPool& pool) {
    constexpr Index grain = 4096;
    const RandomKey key = RandomKey(seed).child("weights").child(spec.name);
    std::vector<double> values(block.count, spec.mean);
    pool.for_each(spec.deviation > 0 ? ceil_div(block.count, grain) : 0, [&](Index task, Index /*thread*/) {
        for (Index i = task * grain; i < std::min(block.count, (task + 1) * grain); ++i) {
            if ((block.first + i) / spec.shape.columns() != spec.zero_row) {
                values[i] += spec.deviation * key.normal(block.first + i);
            }
        }
    });
    convert(DType::F64, std::as_bytes(std::span(values)), dtype, block.on_host);
}

/// The name of the first parameter that is not finite once it is stored as `dtype`.
std::optional<std::string> find_non_finite(Executable& executable, DType dtype, Monitor& monitor) {
    BlockWalker walker(executable, "check weights", monitor);
    std::vector<float> values;
    for (const ValueId id : executable.plan().graph.sources(Role::Parameter)) {
        bool finite = true;
        walker.read_as(id, dtype, [&](std::span<const std::byte> bytes) {
            values.resize(std::ssize(bytes) / size_of(dtype));
            convert(dtype, bytes, DType::F32, std::as_writable_bytes(std::span(values)));
            finite = finite && std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
        });
        if (!finite) {
            return executable.plan().graph[id].name;
        }
    }
    return std::nullopt;
}

/// No loss has seen the last update, or the rounding to a narrow type, so the weights themselves are checked.
DType safe_dtype(Executable& executable, DType wanted, const fs::path& folder, Monitor& monitor) {
    const std::optional<std::string> name = find_non_finite(executable, wanted, monitor);
    if (!name) {
        return wanted;
    }
    if (const std::optional<std::string> broken = find_non_finite(executable, DType::F32, monitor)) {
        throw unmet("{}: not saved, because the run diverged: {} is not finite", folder.string(), *broken);
    }
    monitor.warn(fmt::format("{}: saving as fp32, because {} overflows {}", folder.string(), *name, name_of(wanted)));
    return DType::F32;
}

std::string_view torch_name(DType dtype) {
    switch (dtype) {
    case DType::F16:
        return "float16";
    case DType::BF16:
        return "bfloat16";
    default:
        return "float32";
    }
}

Json exported_config(const Model& model, DType dtype) {
    Json config = model.config_json().raw();
    config["architectures"] = {model.family().architecture};
    config["tie_word_embeddings"] = model.config().tied_head;
    // transformers casts the weights to this as it loads them. Older releases read the second spelling.
    config["dtype"] = config["torch_dtype"] = torch_name(dtype);
    return config;
}

} // namespace

void load_weights(const Model& model, Executable& executable, Index seed, Monitor& monitor) {
    const bool random = model.files().is_lone_config();
    ThreadPool pool(random ? executable.plan().device.threads : 1);
    BlockWalker walker(executable, random ? "initialise weights" : "load weights", monitor);
    for (const ParameterSpec& spec : decoder_parameters(model.config())) {
        const ValueId id = executable.find(spec.name);
        const DType dtype = executable.plan().graph[id].type.dtype;
        walker.walk(id, [&](const Block& block) {
            monitor.throw_if_stopped();
            if (random) {
                draw(spec, seed, block, dtype, pool);
            } else {
                model.weights().at(spec.name).read(block.first, dtype, block.on_host);
            }
            executable.stream().upload(block.on_host, block.on_device);
            executable.wait();
        });
    }
}

void export_model(const Model& model, Executable& executable, const fs::path& folder, const ExportOptions& options,
                  Monitor& monitor) {
    const DType dtype = safe_dtype(executable, options.dtype, folder, monitor);
    BlockWalker walker(executable, "save model", monitor);
    const Graph& graph = executable.plan().graph;
    std::vector<TensorToWrite> tensors;
    for (const ValueId id : graph.sources(Role::Parameter)) {
        tensors.push_back({graph[id].name, {dtype, graph[id].type.shape}, [&walker, id, dtype](File& file) {
                               walker.read_as(id, dtype, [&](std::span<const std::byte> bytes) { file.write(bytes); });
                           }});
    }

    Staged staged(folder);
    make_folders(staged.path());
    write_safetensors(staged.path(), tensors, options.shard_bytes);
    write_file(staged.path() / "config.json", to_text(exported_config(model, dtype), 2) + "\n");
    for (const auto& [name, content] : options.companions) {
        write_file(staged.path() / name, content);
    }
    try {
        staged.commit();
    } catch (const Error& error) {
        const fs::path kept = staged.path();
        staged.keep();
        throw unmet("{}; the model is in {} instead", error.what(), kept.string());
    }
}

} // namespace vernier
