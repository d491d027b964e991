#include "engine/io/tensorboard.h"

#include <array>
#include <bit>
#include <chrono>

namespace vernier::tensorboard {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are written as they lie in memory");

template <class Number>
std::string bytes_of(Number number) {
    const auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
    return {bytes.begin(), bytes.end()};
}

// The four kinds of field in a protocol buffer.

std::string varint(std::uint64_t number) {
    std::string bytes;
    for (; number >= 0x80; number >>= 7U) {
        bytes += static_cast<char>(number | 0x80U);
    }
    return bytes + static_cast<char>(number);
}

std::string field(unsigned number, Index value) {
    return varint(number << 3U) + varint(value);
}

std::string field(unsigned number, double value) {
    return varint(number << 3U | 1U) + bytes_of(value);
}

std::string field(unsigned number, std::string_view value) {
    return varint(number << 3U | 2U) + varint(value.size()) + std::string(value);
}

std::string field(unsigned number, float value) {
    return varint(number << 3U | 5U) + bytes_of(value);
}

/// CRC-32C, masked as TensorFlow does. Records are a hundred bytes, so it needs no table.
std::string checksum(std::string_view bytes) {
    std::uint32_t crc = ~0U;
    for (const unsigned char byte : bytes) {
        crc ^= byte;
        for (int bit = 0; bit < 8; ++bit) {
            crc = crc >> 1U ^ (crc & 1U) * 0x82F63B78U;
        }
    }
    return bytes_of(std::rotr(~crc, 15) + 0xA282EAD8U);
}

/// An Event with the time of day and these further fields, framed.
std::string record(const std::string& fields) {
    constexpr unsigned wall_time = 1;
    const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
    const std::string event = field(wall_time, now.count()) + fields;
    const std::string length = bytes_of(std::uint64_t{event.size()});
    return length + checksum(length) + event + checksum(event);
}

} // namespace

std::string header_record() {
    constexpr unsigned file_version = 3;
    return record(field(file_version, "brain.Event:2"));
}

std::string scalars_record(Index step, const std::vector<Scalar>& scalars) {
    constexpr unsigned event_step = 2;
    constexpr unsigned event_summary = 5;
    constexpr unsigned summary_value = 1;
    constexpr unsigned value_tag = 1;
    constexpr unsigned simple_value = 2;
    std::string summary;
    for (const auto& [tag, value] : scalars) {
        summary += field(summary_value, field(value_tag, tag) + field(simple_value, static_cast<float>(value)));
    }
    return record(field(event_step, step) + field(event_summary, summary));
}

} // namespace vernier::tensorboard
