#pragma once

#include "engine/data/dataset.h"
#include "engine/runtime/executable.h"
#include "engine/runtime/prefetcher.h"

namespace vernier {

/// Makes a batch of rows, and writes it to a plan's inputs. A decoder's rows are padded and their labels shifted. A
/// network's batch is filled up with repeats of its examples, which carry no loss. It allocates nothing.
class Feeder {
public:
    explicit Feeder(Executable& executable);
    ~Feeder() { executable_->stream().drain(); }
    Feeder(const Feeder&) = delete;
    Feeder& operator=(const Feeder&) = delete;

    [[nodiscard]] Index batch() const { return batch_; }
    /// Of a decoder's rows.
    [[nodiscard]] Index tokens() const { return ports_.front().type.shape.columns(); }

    /// Writes the first batch of `rows`, and returns the rest. Wait for the executable before the next call.
    std::span<const Row> feed(std::span<const Row> rows);
    /// A batch with no loss at all, for a rank that has no rows of its own. A network need not be finite on zeros, so
    /// it is given repeats of these.
    void feed_nothing(std::span<const Row> others);
    /// A hint, for when a run has been enqueued: these rows are fed next. A card then gets them while it computes.
    void prefetch(std::span<const Row> rows);

private:
    struct Port {
        ValueId id;
        std::string_view name;
        TensorType type;
        Index offset; ///< In a batch's bytes.
    };

    /// Puts each port's values in its place. Only the first `own` rows have a loss.
    std::span<const std::byte> fill(std::span<const Row> rows, Index own, std::vector<std::byte>& inputs) const;
    void write(std::span<const std::byte> inputs);

    Executable* executable_;
    Index batch_;
    bool is_decoder_;
    std::vector<Port> ports_;
    std::vector<std::byte> current_;
    std::vector<std::byte> upcoming_;
    std::optional<Prefetcher> prefetcher_;
};

template <class T>
std::span<std::byte> bytes_of(T& scalar) {
    return std::as_writable_bytes(std::span(&scalar, 1));
}

} // namespace vernier
