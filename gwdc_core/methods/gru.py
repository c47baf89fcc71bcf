"""Two GRUs that run side by side, in one matrix product per time step."""

from typing import Any

import torch
from torch import Tensor, nn


class _Recurrence(torch.autograd.Function):
    """The GRU recurrence of `torch.nn.GRU`, with its gradient written out.

    At these sizes the time goes into launching small operations. Autograd would launch about
    three times as many, since it cannot move the gates' derivatives out of the loop over time.
    """

    @staticmethod
    def forward(ctx: Any, given: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        steps, pair, batch, width = *given.shape[:3], weight.shape[1]
        states = given.new_zeros(steps + 1, pair, batch, width)
        mixed = given.new_empty(steps, pair, batch, 3 * width)
        gates = given.new_empty(steps, pair, batch, 2 * width)
        fresh = given.new_empty(steps, pair, batch, width)
        by_step = zip(
            *(part.unbind() for part in (states[:-1], states[1:], mixed, gates, fresh)),
            *(part.unbind() for whole in (given, mixed) for part in whole.split(2 * width, 3)),
            *(part.unbind() for part in gates.split(width, 3)),
            strict=True,
        )
        for before, after, mix, gate, new, in_gate, in_new, h_gate, h_new, reset, keep in by_step:
            torch.baddbmm(bias, before, weight, out=mix)
            torch.add(in_gate, h_gate, out=gate).sigmoid_()
            # tanh by way of the sigmoid, which is several times quicker on a CPU
            torch.addcmul(in_new, reset, h_new, out=new).mul_(2).sigmoid_().mul_(2).sub_(1)
            torch.lerp(new, before, keep, out=after)
        ctx.save_for_backward(weight, states, mixed, gates, fresh)
        return states[1:]

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        weight, states, mixed, gates, fresh = ctx.saved_tensors
        width, before = weight.shape[1], states[:-1]
        reset, keep = gates.split(width, 3)
        # How a step's output moves with each gate's input: (steps, 2, batch, 3, width)
        by_new = (1 - keep).mul_(1 - fresh * fresh)
        by_hidden_new = by_new * reset
        by_reset = (1 - reset).mul_(by_hidden_new).mul_(mixed[..., 2 * width :])
        by_keep = (before - states[1:]).mul_(keep)
        slope = torch.stack((by_reset, by_keep, by_hidden_new), 3)
        d_mixed, total = slope.flatten(3), outer.clone(memory_format=torch.contiguous_format)
        totals, transposed = total.unbind(), weight.mT.contiguous()
        by_step = list(zip(slope, d_mixed, keep, total[:, :, :, None], strict=True))
        for t in reversed(range(len(totals))):
            step_slope, step_mixed, step_keep, step_total = by_step[t]
            step_slope.mul_(step_total)
            if t:
                totals[t - 1].addcmul_(totals[t], step_keep).baddbmm_(step_mixed, transposed)
        d_weight = torch.einsum("tpbi,tpbo->pio", before, d_mixed)
        d_bias = d_mixed.sum((0, 2))[:, None]
        torch.mul(total, by_new, out=d_mixed[..., 2 * width :])
        return d_mixed, d_weight, d_bias


class PairedLinear(nn.Module):
    """Two linear layers: (..., 2, batch, inputs) to (..., 2, batch, outputs)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter((2 * torch.rand(2, inputs, outputs) - 1) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(2, 1, outputs))

    def forward(self, x: Tensor) -> Tensor:
        """Apply each layer to its half."""
        return torch.einsum("...pbi,pio->...pbo", x, self.weight) + self.bias


class PairedGRU(nn.Module):
    """Two independent one-layer GRUs."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.input = PairedLinear(inputs, 3 * width)
        self.hidden = PairedLinear(width, 3 * width)

    def forward(self, x: Tensor, steps: int) -> Tensor:
        """(steps, 2, batch, inputs) to (steps, 2, batch, width).

        An input (2, batch, inputs) that is the same at every step is projected only once.
        """
        given = self.input(x).expand(steps, -1, -1, -1)
        return _Recurrence.apply(given, self.hidden.weight, self.hidden.bias)
