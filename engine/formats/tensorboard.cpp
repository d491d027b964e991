#include "engine/formats/tensorboard.h"

#include <array>
#include <bit>
#include <chrono>
#include <protozero/pbf_writer.hpp>

namespace vernier::tensorboard {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are written as they lie in memory");

template <class Number>
std::string bytes_of(Number number) {
    const auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
    return {bytes.begin(), bytes.end()};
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

/// An Event with the time of day and the fields that `add_fields` writes, framed.
template <class AddFields>
std::string framed_event(const AddFields& add_fields) {
    constexpr unsigned wall_time = 1;
    const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
    std::string event;
    protozero::pbf_writer writer(event);
    writer.add_double(wall_time, now.count());
    add_fields(writer);
    const std::string length = bytes_of(std::uint64_t{event.size()});
    return length + checksum(length) + event + checksum(event);
}

} // namespace

std::string header_record() {
    constexpr unsigned file_version = 3;
    return framed_event([](protozero::pbf_writer& event) { event.add_string(file_version, "brain.Event:2"); });
}

std::string scalars_record(Index step, const std::vector<Scalar>& scalars) {
    constexpr unsigned event_step = 2;
    constexpr unsigned event_summary = 5;
    constexpr unsigned summary_value = 1;
    constexpr unsigned value_tag = 1;
    constexpr unsigned simple_value = 2;
    return framed_event([&](protozero::pbf_writer& event) {
        event.add_int64(event_step, step);
        protozero::pbf_writer summary(event, event_summary);
        for (const auto& [tag, number] : scalars) {
            protozero::pbf_writer value(summary, summary_value);
            value.add_string(value_tag, tag.data(), tag.size());
            value.add_float(simple_value, static_cast<float>(number));
        }
    });
}

} // namespace vernier::tensorboard
