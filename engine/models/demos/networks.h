#pragma once

// The demos that are written with the installed library, and with nothing else.

#include <vernier/array.h>
#include <vernier/blocks.h>

namespace vernier::examples {

nn::Net moons();
nn::Arrays moons_data(nn::Size count, std::uint64_t seed);

nn::Net seq2seq();
nn::Arrays seq2seq_data(nn::Size count, std::uint64_t seed);

// For Fashion-MNIST.
nn::Net lenet();
nn::Net resnet();
nn::Net mobilenet();

} // namespace vernier::examples
