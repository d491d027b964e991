#include "engine/ops/attention.h"

#include "engine/ops/checks.h"
#include "engine/ops/eigen_views.h"
#include "engine/ops/layout.h"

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
    if (options.packed_heads > 0) {
        text += fmt::format(" packed_heads={}", options.packed_heads);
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

/// Of q, of k and of v, within the tensor that holds all three.
Shape unpacked(const Shape& qkv, Index heads) {
    require(qkv.rank() == 3 && qkv.columns() % (3 * heads) == 0, "q, k and v of {} heads do not fill {}", heads,
            to_string(qkv));
    return qkv.with_columns(heads).with_appended(qkv.columns() / (3 * heads));
}

Tensors with_split(Tensors inputs, const AttentionOptions& options) {
    const Shape shape = unpacked(inputs[Q].shape(), options.packed_heads);
    const Tensors parts = split(inputs[Q], std::vector(3, inputs[Q].shape().columns() / 3));
    std::ranges::transform(parts, inputs.begin(), [&](Tensor part) { return reshape(part, shape); });
    return inputs;
}

AttentionOptions with_packed_heads(AttentionOptions options, Index heads) {
    options.packed_heads = heads;
    return options;
}

/// One tensor that stands for three operands moves once.
double repeated_bytes(const Signature& types, const AttentionOptions& options) {
    return static_cast<double>((options.parts() - 1) * types.inputs[Q].bytes());
}

/// The tensor that was cut into a node's q, k and v, if they are alike.
std::optional<ValueId> source_of_qkv(const Graph& graph, const Node& node) {
    std::optional<ValueId> source;
    for (const Index operand : {Q, K, V}) {
        const auto view = match<Reshape>(graph, graph[node.inputs[operand]].producer);
        const auto cut = view ? match<Split>(graph, graph[view.node->inputs[0]].producer) : Match<Split>{};
        if (!cut || cut.op->widths != std::vector(3, view.op->shape[2] * view.op->shape[3]) ||
            cut.node->outputs[operand] != view.node->inputs[0] || graph[cut.node->inputs[0]].type.shape.rank() != 3 ||
            graph[view.node->inputs[0]].type.dtype != graph[cut.node->inputs[0]].type.dtype ||
            source.value_or(cut.node->inputs[0]) != cut.node->inputs[0]) {
            return std::nullopt;
        }
        source = cut.node->inputs[0];
    }
    return source;
}

/// Extends a fusion of the backward op over the views of its gradients and the op that puts them side by side.
bool absorb_concat(const Graph& graph, const Uses& uses, Fusion& fusion) {
    std::vector<ValueId> parts;
    for (const ValueId gradient : fusion.outputs) {
        const auto view = match<Reshape>(graph, uses.only_reader(gradient));
        if (!view || !uses.only_reader(view.node->outputs[0])) {
            return false;
        }
        fusion.replaced.push_back(view.id);
        parts.push_back(view.node->outputs[0]);
    }
    const auto joined = match<Concat>(graph, uses.only_reader(parts[0]));
    if (!joined || joined.node->inputs != parts) {
        return false;
    }
    fusion.replaced.push_back(joined.id);
    fusion.outputs = joined.node->outputs;
    return true;
}

/// Checks q, k, v, the positions and the key, and returns the types of the forward outputs.
Types check_operands(Types inputs, Index count, AttentionOptions options) {
    for (Index operand = Q; options.packed_heads > 0 && operand <= V; ++operand) {
        inputs.at(operand).shape = unpacked(inputs.at(operand).shape, options.packed_heads);
    }
    options.packed_heads = 0;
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
      heads(options.packed_heads > 0 ? options.packed_heads : inputs[Q].shape[2]),
      kv_heads(options.packed_heads > 0 ? heads : inputs[K].shape[2]),
      head_dim(inputs[Q].shape.columns() / (options.packed_heads > 0 ? 3 * heads : 1)),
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

double Attention::bytes(const Signature& types) const {
    return Op::bytes(types) - repeated_bytes(types, options);
}

Tensors Attention::decompose(const Tensors& inputs) const {
    return emit(Attention(with_packed_heads(options, 0)), with_split(inputs, options));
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
    return {inputs.begin(), inputs.begin() + 3 / options.parts()};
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

double AttentionBackward::bytes(const Signature& types) const {
    return Op::bytes(types) - repeated_bytes(types, options);
}

Tensors AttentionBackward::decompose(const Tensors& inputs) const {
    Tensors parts = emit(AttentionBackward(with_packed_heads(options, 0)), with_split(inputs, options));
    for (Tensor& part : parts) {
        part = reshape(part, inputs[Q].shape().with_columns(inputs[Q].shape().columns() / 3));
    }
    return {concat(parts)};
}

std::optional<Fusion> attend_without_split(const Graph& graph, const Uses& uses, NodeId start) {
    const Node& node = graph[start];
    const std::optional<ValueId> qkv = is_attention(*node.op) ? source_of_qkv(graph, node) : std::nullopt;
    if (!qkv) {
        return std::nullopt;
    }
    const Index heads = graph[node.inputs[Q]].type.shape[2];
    Fusion fusion{{start}, nullptr, node.inputs, node.outputs};
    std::fill_n(fusion.inputs.begin(), 3, *qkv);
    if (const auto forward = match<Attention>(graph, start)) {
        fusion.op = std::make_shared<Attention>(with_packed_heads(forward.op->options, heads));
        return fusion;
    }
    const AttentionOptions& options = match<AttentionBackward>(graph, start).op->options;
    fusion.op = std::make_shared<AttentionBackward>(with_packed_heads(options, heads));
    return absorb_concat(graph, uses, fusion) ? std::optional(fusion) : std::nullopt;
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
