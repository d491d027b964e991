// Fits a sine, in a run whose folder is the argument.

#include <cmath>
#include <iostream>

#include <vernier/blocks.h>
#include <vernier/train.h>

using namespace vernier::nn;

int main(int argc, char** argv) try {
    const Net net;
    const Tensor guess = mlp("mlp", net.input("x", "1"), {32, 32}, inferred, gelu);
    net.output("guess", guess);
    net.minimize(squared_error(guess, net.input("y", "1")));

    constexpr Size count = 600;
    std::vector<double> x(count);
    std::vector<double> y(count);
    for (Size i = 0; i < count; ++i) {
        x[i] = static_cast<double>(i) / 100 - 3;
        y[i] = std::sin(x[i]);
    }
    const Arrays data{{"x", {{count, 1}, x}}, {"y", {{count, 1}, y}}};
    const Trained run =
        train(net, data, argc > 1 ? argv[1] : "run", {{"batch", "32"}, {"epochs", "60"}, {"lr", "0.01"}});

    Model model(run.model);
    std::cout << model.predict({{"x", {{3, 1}, {-1, 0, 2}}}}).at("guess").table();
    std::cout << "mean squared error: " << model.evaluate(data).loss << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
