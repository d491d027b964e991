#pragma once

#include "engine/io/dataset.h"
#include "engine/runtime/executable.h"

namespace vernier {

/// Pads rows to a decoder's batch, shifts their labels, and writes them to its inputs. It allocates nothing.
class Feeder {
public:
    explicit Feeder(Executable& executable);
    ~Feeder() { executable_->stream().drain(); }
    Feeder(const Feeder&) = delete;
    Feeder& operator=(const Feeder&) = delete;

    [[nodiscard]] Index batch() const { return batch_; }
    [[nodiscard]] Index tokens() const { return tokens_; }

    /// Writes the first batch of `rows`, and returns the rest. Wait for the executable before the next call.
    std::span<const Row> feed(std::span<const Row> rows);

private:
    Executable* executable_;
    ValueId ids_port_;
    ValueId positions_port_;
    std::optional<ValueId> targets_port_;
    Index batch_;
    Index tokens_;
    std::vector<std::int32_t> ids_;
    std::vector<std::int32_t> positions_;
    std::vector<std::int32_t> targets_;
};

template <class T>
std::span<std::byte> bytes_of(T& scalar) {
    return std::as_writable_bytes(std::span(&scalar, 1));
}

} // namespace vernier
