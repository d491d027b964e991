#include "engine/ops/attention.h"

#include "engine/ops/checks.h"
#include "engine/ops/eigen_views.h"

namespace vernier::ops {
namespace {

using namespace attention_input;

std::string describe_scores(const AttentionOptions& options) {
    std::string text = fmt::format("scale={}", options.scale);
    if (options.window > 0) {
        text += fmt::format(" window={}", options.window);
    }
    if (options.softcap > 0) {
        text += fmt::format(" softcap={}", options.softcap);
    }
    return text;
}

std::string describe(const AttentionOptions& options) {
    return describe_scores(options) + (options.dropout.rate > 0 ? " " + Dropout(options.dropout).attributes() : "");
}

/// Each layer's dropout has a site of its own, which makes no difference to a kernel's speed.
std::string describe_kernel(const AttentionOptions& options) {
    return describe_scores(options) + (options.dropout.rate > 0 ? " with dropout" : "");
}

/// Checks q, k, v, the positions and the key, and returns the types of the forward outputs.
Types check_operands(const Types& inputs, Index count, const AttentionOptions& options) {
    const bool drops = options.dropout.rate > 0;
    const std::optional<Index> positions = positions_input(inputs, options);
    require_count(inputs, count + (positions ? 1 : 0) + (drops ? options.dropout.operands() : 0));
    const TensorType& q = inputs[Q];
    require(is_float(q.dtype) && q.shape.rank() == 4 && inputs[K].shape.rank() == 4,
            "q, k and v must be floats of shape [batch, tokens, heads, d]");
    require(options.scale > 0, "the scale must be positive");
    require(options.softcap >= 0, "the soft cap cannot be negative");
    const AttentionSize size(inputs, options);
    const Shape tokens = q.shape.without_last().without_last();
    require_type(inputs[K], {q.dtype, tokens.with_appended(size.kv_heads).with_appended(size.head_dim)}, "k");
    require_type(inputs[V], inputs[K], "v");
    require(size.heads % size.kv_heads == 0, "{} query heads cannot share {} key heads", size.heads, size.kv_heads);
    if (positions) {
        require_type(inputs[*positions], {DType::I32, tokens}, "the positions");
    }
    if (drops) {
        options.dropout.check(inputs.back());
    }
    if (drops && options.dropout.row_tokens > 0) {
        require_type(inputs[inputs.size() - 2], {DType::I32, tokens}, "the places");
    }
    return {q, {q.dtype, Shape{size.batch, size.heads, size.tokens}.with_ragged(2, q.shape.count())}};
}

/// The operands of one query head of one sequence, each as a [tokens, d] matrix.
struct Head {
    const ReferenceCall& call;
    AttentionSize size;
    Index index; ///< sequence * heads + head

    [[nodiscard]] Index start(Index operand_heads) const {
        const Index head = operand_heads == size.heads ? index % size.heads : size.kv_head(index % size.heads);
        return (index / size.heads * size.tokens * operand_heads + head) * size.head_dim;
    }

    [[nodiscard]] Matrix input(Index operand) const {
        const Index heads = call.types.inputs[operand].shape[2];
        return Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>(&call.inputs[operand][start(heads)], size.tokens,
                                                                 size.head_dim, heads * size.head_dim);
    }

    [[nodiscard]] Index first_key(Index query, const AttentionOptions& options) const {
        Index earlier = std::min(query, size.window - 1);
        if (const std::optional<Index> positions = positions_input(call.types.inputs, options)) {
            const auto position = static_cast<Index>(call.inputs[*positions][index / size.heads * size.tokens + query]);
            earlier = std::min(position, earlier);
        }
        return query - earlier;
    }

    [[nodiscard]] double keep_factor(Index query, Index key, const DropoutSite& site) const {
        const Index token = index / size.heads * size.tokens + query;
        const bool is_placed = site.row_tokens > 0;
        const auto [row, column] =
            mask_place(is_placed ? static_cast<Index>(call.inputs[call.inputs.size() - 2][token]) : token,
                       is_placed ? site.row_tokens : size.tokens, index % size.heads, size.heads);
        return site.factor(call.inputs.back(), row, column + key - query);
    }

    void add_to_output(Index operand, const Matrix& part) const {
        const Index heads = call.types.outputs[operand].shape[2];
        Eigen::Map<Matrix, 0, Eigen::OuterStride<>>(&call.outputs[operand][start(heads)], size.tokens, size.head_dim,
                                                    heads * size.head_dim) += part;
    }
};

/// A head's whole [tokens, tokens] matrices.
struct Softmax {
    Matrix weights;
    Matrix keep;   ///< Dropout's factors.
    Matrix slopes; ///< Of each score, against its product.
    Eigen::RowVectorXd log_sum_exp;
};

Softmax softmax(const Head& head, const AttentionOptions& options) {
    const Index tokens = head.size.tokens;
    Matrix scores = options.scale * (head.input(Q) * Matrix(head.input(K).transpose()));
    Softmax result{Matrix::Zero(tokens, tokens), Matrix::Ones(tokens, tokens),
                   Matrix::Constant(tokens, tokens, options.scale), Eigen::RowVectorXd(tokens)};
    if (options.softcap > 0) {
        const Matrix bounded = (scores / options.softcap).array().tanh();
        scores = options.softcap * bounded;
        result.slopes.array() *= 1 - bounded.array().square();
    }
    for (Index query = 0; query < tokens; ++query) {
        const Index first = head.first_key(query, options);
        const Eigen::RowVectorXd seen = scores.row(query).segment(first, query + 1 - first);
        result.log_sum_exp[query] = log_sum_exp(seen);
        for (Index key = first; key <= query; ++key) {
            result.weights(query, key) = std::exp(seen[key - first] - result.log_sum_exp[query]);
            if (options.dropout.rate > 0) {
                result.keep(query, key) = head.keep_factor(query, key, options.dropout);
            }
        }
    }
    return result;
}

/// Attention's weights are made and used inside one kernel, where there is no pass to find an fp8 scale, and its sums
/// feed an exponential.
Arithmetic attention_arithmetic(Arithmetic wanted) {
    return {is_scaled(wanted.input) ? DType::BF16 : wanted.input, DType::F32};
}

Index head_count(const ReferenceCall& call) {
    const Shape& q = call.types.inputs[Q].shape;
    return q[0] * q[2];
}

} // namespace

AttentionSize::AttentionSize(const Types& inputs, const AttentionOptions& options)
    : batch(inputs[Q].shape[0]),
      tokens(inputs[Q].shape[1]),
      heads(inputs[Q].shape[2]),
      kv_heads(inputs[K].shape[2]),
      head_dim(inputs[Q].shape[3]),
      window(options.window > 0 ? std::min(options.window, tokens) : tokens) {}

double AttentionSize::product_flops() const {
    const auto w = static_cast<double>(window);
    const double pairs = w * (w + 1) / 2 + static_cast<double>(tokens - window) * w;
    return 2 * pairs * static_cast<double>(batch * heads * head_dim);
}

std::optional<Index> positions_input(const Types& inputs, const AttentionOptions& options) {
    const Index last = std::ssize(inputs) - 1 - (options.dropout.rate > 0 ? options.dropout.operands() : 0);
    return last == V + 1 || last == DOut + 1 ? std::optional(last) : std::nullopt;
}

std::string Attention::attributes() const {
    return describe(options);
}

std::string Attention::kernel_attributes() const {
    return describe_kernel(options);
}

Types Attention::infer(const Types& inputs) const {
    return check_operands(inputs, 3, options);
}

double Attention::flops(const Signature& types) const {
    return 2 * AttentionSize(types.inputs, options).product_flops();
}

GradientList Attention::gradient(const GradientRequest& request) const {
    Tensors operands = request.inputs;
    operands.insert(operands.begin() + Out, {request.outputs[0], request.outputs[1], request.incoming()});
    const Tensors qkv = emit(AttentionBackward(options), operands);
    GradientList gradients(qkv.begin(), qkv.end());
    gradients.resize(request.inputs.size());
    return gradients;
}

std::vector<Index> Attention::product_operands() const {
    return {Q, K, V};
}

Arithmetic Attention::nearest_arithmetic(Arithmetic wanted) const {
    return attention_arithmetic(wanted);
}

void Attention::reference(const ReferenceCall& call) const {
    for (Index index = 0; index < head_count(call); ++index) {
        const Head head{call, {call.types.inputs, options}, index};
        const Softmax p = softmax(head, options);
        head.add_to_output(0, Matrix(p.weights.cwiseProduct(p.keep)) * head.input(V));
        output_matrix(call, 1).row(index) = p.log_sum_exp;
    }
}

std::string AttentionBackward::attributes() const {
    return describe(options);
}

std::string AttentionBackward::kernel_attributes() const {
    return describe_kernel(options);
}

Types AttentionBackward::infer(const Types& inputs) const {
    const Types forward = check_operands(inputs, 6, options);
    require_type(inputs[Out], forward[0], "the output");
    require_type(inputs[LogSumExp], forward[1], "the log-sum-exp");
    require_type(inputs[DOut], forward[0], "the output's gradient");
    return {inputs[Q], inputs[K], inputs[V]};
}

double AttentionBackward::flops(const Signature& types) const {
    return 5 * AttentionSize(types.inputs, options).product_flops();
}

std::vector<Index> AttentionBackward::product_operands() const {
    return {Q, K, V, DOut};
}

Arithmetic AttentionBackward::nearest_arithmetic(Arithmetic wanted) const {
    return attention_arithmetic(wanted);
}

void AttentionBackward::reference(const ReferenceCall& call) const {
    for (Index index = 0; index < head_count(call); ++index) {
        const Head head{call, {call.types.inputs, options}, index};
        const Softmax p = softmax(head, options);
        const Matrix d_out = head.input(DOut);
        const Matrix d_weights = Matrix(d_out * Matrix(head.input(V).transpose())).cwiseProduct(p.keep);
        const Eigen::VectorXd expected = d_weights.cwiseProduct(p.weights).rowwise().sum();
        const Matrix d_scores = p.slopes.cwiseProduct(p.weights).cwiseProduct(d_weights.colwise() - expected);
        head.add_to_output(0, d_scores * head.input(K));
        head.add_to_output(1, Matrix(d_scores.transpose()) * head.input(Q));
        head.add_to_output(2, Matrix(p.weights.cwiseProduct(p.keep).transpose()) * d_out);
    }
}

Tensor attention(Tensor q, Tensor k, Tensor v, const AttentionOptions& options, std::optional<Tensor> key,
                 std::optional<Tensor> positions, std::optional<Tensor> places) {
    Tensors operands{q, k, v};
    if (positions) {
        operands.push_back(*positions);
    }
    if (places && options.dropout.rate > 0) {
        operands.push_back(*places);
    }
    if (key && options.dropout.rate > 0) {
        operands.push_back(*key);
    }
    return emit(Attention(options), operands)[0];
}

} // namespace vernier::ops
