#pragma once

// Writing a model: its tensors, and the ops between them. docs/library.md explains the notation of shapes.
//
// Every mistake throws a std::runtime_error that says what is wrong. Shapes are inferred when they are first needed,
// so a conflict between two of them is thrown then.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace vernier::nn {

using Size = std::ptrdiff_t;

class Tensor;

/// How a weight starts. The last three are scaled by its input row, and Xavier's by its output row too.
struct Init {
    std::string kind;
    double scale;

    static Init constant(double value) { return {"constant", value}; }
    static Init normal(double deviation) { return {"normal", deviation}; }
    static Init uniform(double bound) { return {"uniform", bound}; }
    static Init he(double gain = 1) { return {"he", gain}; }
    static Init lecun(double gain = 1) { return {"lecun", gain}; }
    static Init xavier(double gain = 1) { return {"xavier", gain}; }
};

/// A model being written. It is a handle: its copies and its tensors all stand for the same model.
class Net {
public:
    Net();
    /// From a graph file.
    static Net load(const std::string& path);

    /// `shape` is that of one example. The axis of examples goes in front of it.
    [[nodiscard]] Tensor input(const std::string& name, const std::string& shape) const;
    /// An input of whole numbers below `classes`.
    [[nodiscard]] Tensor integers(const std::string& name, Size classes, const std::string& shape = "") const;
    [[nodiscard]] Tensor parameter(const std::string& name, const std::string& shape = "... -> ...",
                                   const Init& init = Init::lecun()) const;
    /// It is saved with the parameters, but changes only by update().
    [[nodiscard]] Tensor state(const std::string& name, const std::string& shape, double value) const;
    [[nodiscard]] Tensor constant(double value) const;
    /// An input, a weight or any other tensor, by its whole name.
    [[nodiscard]] Tensor operator[](const std::string& name) const;

    /// After each training micro-batch, `state` becomes `next`, wherever that is finite.
    void update(const Tensor& state, const Tensor& next) const;
    void output(const std::string& name, const Tensor& tensor) const;
    /// Training lowers the mean of this tensor's elements. It must still have the axis of examples.
    void minimize(const Tensor& loss) const;

    [[nodiscard]] Size parameter_count() const;
    /// A line for each tensor, with its shape.
    [[nodiscard]] std::string text() const;
    /// For Graphviz.
    [[nodiscard]] std::string dot() const;
    /// Writes a graph file, which every command takes as MODEL. It replaces no file but an earlier graph.
    void save(const std::string& path) const;

    struct Data;
    [[nodiscard]] Data& data() const { return *data_; } ///< For the library itself.

private:
    std::shared_ptr<Data> data_;
};

/// A value of a Net. It holds no numbers.
class Tensor {
public:
    Tensor(Net net, Size step) : net_(std::move(net)), step_(step) {} ///< For the library itself.

    [[nodiscard]] const Net& net() const { return net_; }
    [[nodiscard]] Size step() const { return step_; }
    [[nodiscard]] std::string name() const;
    /// "batch, t=12 | 64". Every size of the net must follow from what has been written so far.
    [[nodiscard]] std::string shape() const;

private:
    Net net_;
    Size step_;
};

/// While it lives, what is added to the net belongs to this submodule. Policies and profiles go by modules.
class Scope {
public:
    Scope(Net net, const std::string& name);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

private:
    Net net_;
    std::size_t outer_length_;
};

/// A tensor, or a number in its place.
class Operand {
public:
    // NOLINTBEGIN(google-explicit-constructor): converting is its purpose
    Operand(const Tensor& tensor) : tensor_(&tensor) {}
    Operand(double number) : number_(number) {}
    // NOLINTEND(google-explicit-constructor)

    [[nodiscard]] const Tensor* tensor() const { return tensor_; }
    [[nodiscard]] double number() const { return number_; }

private:
    const Tensor* tensor_ = nullptr;
    double number_ = 0;
};

// Element by element. Each of the three rows broadcasts as in NumPy, and a comparison gives 1 or 0.
Tensor operator+(Operand a, Operand b);
Tensor operator-(Operand a, Operand b);
Tensor operator*(Operand a, Operand b);
Tensor operator/(Operand a, Operand b);
Tensor operator-(const Tensor& x);
Tensor greater(Operand a, Operand b);
Tensor equal(Operand a, Operand b);
Tensor where(const Tensor& condition, Operand then, Operand otherwise);
Tensor exp(const Tensor& x);
Tensor log(const Tensor& x);
Tensor sqrt(const Tensor& x);
Tensor tanh(const Tensor& x);
Tensor sigmoid(const Tensor& x);
Tensor relu(const Tensor& x);
Tensor silu(const Tensor& x);
Tensor gelu(const Tensor& x);
/// No gradient passes through it.
Tensor detach(const Tensor& x);
/// Only in training.
Tensor dropout(const Tensor& x, double rate);
Tensor when_training(const Tensor& then, const Tensor& otherwise);
/// x itself, which must have the very shape of `model`. Where sizes are unknown, this settles them.
Tensor like(const Tensor& x, const Tensor& model);
/// The number of x's elements in a micro-batch.
Tensor count(const Tensor& x);

enum class Reduce : std::uint8_t { Sum, Mean, Max };

/// Like "... | 2*h + i, 2*w + j, c => ... | h, w, c where i = 2, j = 2". What the result lacks is reduced.
Tensor einsum(const std::string& spec, const Tensor& x, Reduce reduce = Reduce::Sum);
Tensor einsum(const std::string& spec, const Tensor& a, const Tensor& b);
/// Applies a weight: its input row meets x's output row, and its output row takes that place.
Tensor matmul(const Tensor& weight, const Tensor& x);

/// The batch row stays, unless `shape` has one. The axis of examples always stays, and is not written.
Tensor reshape(const Tensor& x, const std::string& shape);
/// Axis i of the result's output row is axis order[i] of x's.
Tensor permute(const Tensor& x, const std::vector<Size>& order);
// These take floats, and count axes as they lie in memory: batch, output, input. A negative axis or place counts from
// the end.
inline constexpr Size to_end = Size{1} << 30;
Tensor slice(const Tensor& x, Size axis, Size begin, Size end = to_end, Size step = 1);
Tensor concat(const std::vector<Tensor>& parts, Size axis = -1);
/// For each integer, that entry along the table's first axis.
Tensor gather(const Tensor& table, const Tensor& indices);
Tensor one_hot(const Tensor& indices);

// In a sequence, the tokens are the last axis of the batch row: "12 | 64".
/// The integers 0, 1, 2 and so on, one for each of x's tokens.
Tensor positions(const Tensor& x);
/// For each of x's tokens a row as wide as x: the cosines of its angles, and then their sines.
Tensor sinusoids(const Tensor& x, double base = 10000);
/// For "tokens | heads, width". Turns each pair (i, i + width / 2) by an angle that grows with the position.
Tensor rotary(const Tensor& x, double base = 10000);
/// For "tokens | heads, width". It stores no tokens x tokens matrix. Several heads of q may share one of k and v.
Tensor causal_attention(const Tensor& q, const Tensor& k, const Tensor& v);

// Over the last axis.
Tensor layer_norm(const Tensor& x, const Tensor& weight, const Tensor& bias, double epsilon);
Tensor rms_norm(const Tensor& x, const Tensor& weight, double epsilon);
/// It can only be given to minimize(). `labels` is an input, and a negative one counts for nothing.
Tensor cross_entropy(const Tensor& logits, const Tensor& labels);

} // namespace vernier::nn
