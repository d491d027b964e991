"""The library's blocks and demos, written again with PyTorch's own layers. Images are NCHW here."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor


class Module:
    """The weights under one name, with the layers that use them."""

    def __init__(self, weights: dict[str, Tensor], training: bool, prefix: str = "") -> None:
        self.weights, self.training, self.prefix = weights, training, prefix

    def __truediv__(self, name: str) -> "Module":
        return Module(self.weights, self.training, f"{self.prefix}{name}.")

    def __getitem__(self, name: str) -> Tensor:
        return self.weights[self.prefix + name]

    def bias(self) -> Tensor | None:
        return self.weights.get(self.prefix + "bias")

    def linear(self, x: Tensor) -> Tensor:
        bias = self["bias"].flatten()
        return F.linear(x, self["weight"].reshape(len(bias), -1), bias)

    def mlp(self, x: Tensor, hidden: int, activation: Callable[[Tensor], Tensor]) -> Tensor:
        for i in range(hidden):
            x = activation((self / str(i)).linear(x))
        return (self / str(hidden)).linear(x)

    def layer_norm(self, x: Tensor) -> Tensor:
        return F.layer_norm(x, x.shape[-1:], self["weight"], self["bias"])

    def attention(self, x: Tensor, memory: Tensor, heads: int, causal: bool = False, turns: bool = False) -> Tensor:
        sources = {"q": x, "k": memory, "v": memory}
        q, k, v = ((self / n).linear(s).unflatten(-1, (heads, -1)).transpose(1, 2) for n, s in sources.items())
        if turns:
            q, k = rotary(q), rotary(k)
        return (self / "out").linear(
            F.scaled_dot_product_attention(q, k, v, is_causal=causal).transpose(1, 2).flatten(2)
        )

    def transformer(self, x: Tensor, heads: int, causal: bool, memory: Tensor | None = None) -> Tensor:
        normed = (self / "attention_norm").layer_norm(x)
        x = x + (self / "attention").attention(normed, normed, heads, causal)
        if memory is not None:
            x = x + (self / "cross").attention((self / "cross_norm").layer_norm(x), memory, heads)
        return x + (self / "mlp").mlp((self / "mlp_norm").layer_norm(x), 1, F.gelu)

    def conv(self, x: Tensor, stride: int = 1, padding: int | None = None, dilation: int = 1) -> Tensor:
        weight = self["weight"]
        is_depthwise = weight.dim() == 3
        kernel = weight.permute(2, 0, 1)[:, None] if is_depthwise else weight.permute(0, 3, 1, 2)
        padding = kernel.shape[-1] // 2 if padding is None else padding
        return F.conv2d(x, kernel, self.bias(), stride, padding, dilation, len(kernel) if is_depthwise else 1)

    def batch_norm(self, x: Tensor) -> Tensor:
        return F.batch_norm(x, self["running_mean"], self["running_var"], self["weight"], self["bias"], self.training)

    def conv_norm(self, suffix: str, x: Tensor, stride: int = 1) -> Tensor:
        return (self / f"norm{suffix}").batch_norm((self / f"conv{suffix}").conv(x, stride))

    def separable(self, x: Tensor, stride: int) -> Tensor:
        return self.conv_norm("2", self.conv_norm("1", x, stride).relu()).relu()

    def residual(self, x: Tensor, stride: int) -> Tensor:
        shortcut = x if stride == 1 else self.conv_norm("_shortcut", x, stride)
        return (self.conv_norm("2", self.conv_norm("1", x, stride).relu()) + shortcut).relu()


def angles(x: Tensor) -> Tensor:
    tokens, width = x.shape[-2:]
    return torch.outer(torch.arange(tokens, dtype=x.dtype), 1e4 ** (-torch.arange(0, width, 2, dtype=x.dtype) / width))


def rotary(x: Tensor) -> Tensor:
    turned = torch.complex(*x.chunk(2, -1)) * torch.exp(1j * angles(x))
    return torch.cat([turned.real, turned.imag], -1)


def with_sinusoids(x: Tensor) -> Tensor:
    return x + torch.cat([angles(x).cos(), angles(x).sin()], -1)


Data = dict[str, Tensor]


def pixels(data: Data) -> Tensor:
    return (data["image"].permute(0, 3, 1, 2) - 73) / 90


def moons(m: Module, data: Data) -> Tensor:
    return (m / "mlp").mlp(data["point"], 2, F.relu)


def seq2seq(m: Module, data: Data) -> Tensor:
    memory = with_sinusoids(F.embedding(data["source"], m["encoder.tokens.weight"]))
    memory = (m / "encoder.norm").layer_norm((m / "encoder.block").transformer(memory, 4, False))
    x = with_sinusoids(F.embedding(data["written"], m["decoder.tokens.weight"]))
    return (m / "head").linear((m / "decoder.norm").layer_norm((m / "decoder.block").transformer(x, 4, True, memory)))


def lenet(m: Module, data: Data) -> Tensor:
    x = F.max_pool2d((m / "conv1").conv(pixels(data)).relu(), 2)
    x = F.max_pool2d((m / "conv2").conv(x, padding=0).relu(), 2).permute(0, 2, 3, 1).flatten(1)
    return (m / "head").linear((m / "fc2").linear((m / "fc1").linear(x).relu()).relu())


def resnet(m: Module, data: Data) -> Tensor:
    x = (m / "stem").conv_norm("", pixels(data)).relu()
    for i, stride in enumerate([1, 2, 2]):
        x = (m / f"blocks.{i}").residual(x, stride)
    return (m / "head").linear(x.mean((2, 3)))


def mobilenet(m: Module, data: Data) -> Tensor:
    x = (m / "stem").conv_norm("", pixels(data), 2).relu()
    for i, stride in enumerate([1, 2, 1, 2]):
        x = (m / f"blocks.{i}").separable(x, stride)
    return (m / "head").linear(x.mean((2, 3)))


# Each gives the logits, and has its labels under this name.
DEMOS: dict[str, tuple[Callable[[Module, Data], Tensor], str]] = {
    "moons": (moons, "moon"),
    "seq2seq": (seq2seq, "target"),
    "lenet": (lenet, "label"),
    "resnet": (resnet, "label"),
    "mobilenet": (mobilenet, "label"),
}
