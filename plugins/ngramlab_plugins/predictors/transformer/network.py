"""Runs a causal model on packs of subwords, and reduces its outputs to what words need."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ngramlab.lazy import Array, Floats
from ngramlab_plugins.predictors.transformer.checkpoint import Checkpoint
from ngramlab_plugins.predictors.transformer.packing import Pack, Window, packs_of
from ngramlab_plugins.predictors.transformer.speedups import linear, speed_up

#: Larger packs spend more on attention between unrelated texts than they save.
_PACK_NODES = 256
#: The output layer is computed for so many subwords at a time, which stay in the CPU's cache.
_BLOCK = 1024
#: Two texts with a shared beginning, as subword ids that any vocabulary has.
_TRIAL = ([5, 9, 6, 7, 11, 8], [5, 9, 12, 10, 6])
_TRIAL_SHARED = 2


class Network:
    """A causal model that is ready to score.

    Two shortcuts suit most architectures but not all: packing texts into a tree, and applying the
    output layer ourselves. Each is taken only if a trial gives the same logits as the plain model.
    """

    def __init__(self, checkpoint: Checkpoint, model: Any) -> None:
        self._model, self._head = model, model.get_output_embeddings()
        with torch.inference_mode():
            one, other = (self._run(model, self._tensor([ids])).logits[0] for ids in _TRIAL)
            if not _agree(one[:_TRIAL_SHARED], other[:_TRIAL_SHARED]):
                raise checkpoint.not_causal()
            #: The number of subwords that the model gives a probability.
            self.outputs: int = one.shape[1]
            self.has_plain_head = _succeeds(lambda: self._try_head(one))
            can_pack = _succeeds(lambda: self._try_packing(torch.cat([one, other])))
        #: The most nodes in a pack; 0 if each text must be read alone.
        self.pack_nodes = 0
        if can_pack:
            self.pack_nodes = min(_PACK_NODES, checkpoint.full_attention or _PACK_NODES)
        speed_up(model)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def log_probabilities(self, pack: Pack, targets: Array, sets: Array) -> Floats:
        """Return a row for each of the pack's positions, in nats.

        It has the log probability of the position's subword in ``targets``, and then that of each
        set of subwords. ``sets`` has a column of zeros and ones for each.
        """
        nodes, rows = (self._tensor(some) for some in np.unique(pack.nodes, return_inverse=True))
        wanted = self._tensor(targets)
        if self.has_plain_head:
            states = self._read(self._model.base_model, pack).last_hidden_state[0, nodes]
            chosen = (states[rows] * self._head.weight[wanted]).sum(1)
            if self._head.bias is not None:
                chosen += self._head.bias[wanted]
            blocks = self._logits_in_blocks(states)
        else:
            logits = self._read(self._model, pack).logits[0, nodes]
            chosen, blocks = logits[rows, wanted], iter(logits.split(_BLOCK, dim=1))
        with_all = self._tensor(np.column_stack([np.ones(len(sets), np.float32), sets]))
        totals = _log_sums(blocks, with_all)[rows.cpu()]
        found: Floats = (torch.column_stack([chosen.cpu(), totals[:, 1:]]) - totals[:, :1]).numpy()
        return found

    def _logits_in_blocks(self, states: Tensor) -> Iterator[Tensor]:
        weight, bias = self._head.weight, self._head.bias
        for start in range(0, len(weight), _BLOCK):
            block = slice(start, start + _BLOCK)
            yield linear(states, weight[block], None if bias is None else bias[block])

    def _read(self, module: Any, pack: Pack) -> Any:
        ids = self._tensor(pack.ids[None])
        if pack.is_one_text:
            return self._run(module, ids)
        hidden = np.where(pack.visible(), np.float32(0), np.finfo(np.float32).min)
        mask, depths = self._tensor(hidden[None, None]), self._tensor(pack.depths[None])
        return self._run(module, ids, attention_mask=mask, position_ids=depths)

    def _run(self, module: Any, ids: Tensor, **inputs: Tensor) -> Any:
        # Without a mask, a model whose BOS is also its padding would warn of that.
        inputs = {"attention_mask": torch.ones_like(ids), **inputs}
        return module(input_ids=ids, use_cache=False, **inputs)

    def _tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self._model.device)

    def _try_head(self, expected: Tensor) -> bool:
        """Some models scale or cap their logits, or have more than one layer to make them."""
        states = self._run(self._model.base_model, self._tensor([_TRIAL[0]])).last_hidden_state
        is_linear = type(self._head) is torch.nn.Linear
        return is_linear and torch.allclose(self._head(states)[0], expected, rtol=1e-6, atol=1e-7)

    def _try_packing(self, expected: Tensor) -> bool:
        """Recurrent models take no mask, and those with ALiBi take no positions."""
        if "position_ids" not in inspect.signature(self._model.forward).parameters:
            return False
        [pack] = packs_of([Window(np.array(ids), range(len(ids))) for ids in _TRIAL], _PACK_NODES)
        return _agree(self._read(self._model, pack).logits[0, self._tensor(pack.nodes)], expected)


def _log_sums(blocks: Iterator[Tensor], sets: Tensor) -> Tensor:
    """Return ``log(exp(logits) @ sets)`` in float64, from blocks of the logits' columns."""
    peaks, sums = [], []
    for logits, members in zip(blocks, sets.split(_BLOCK), strict=True):
        peaks.append(logits.amax(1, keepdim=True))
        sums.append(logits.sub_(peaks[-1]).exp_() @ members)
    peak, summed = (torch.stack(parts).cpu().double() for parts in (peaks, sums))
    return (peak + summed.log()).logsumexp(0)


def _agree(logits: Tensor, expected: Tensor) -> bool:
    """Tell whether logits differ by no more than float32's rounding can explain."""
    return bool((logits - expected).abs().max() <= 1e-4 * expected.abs().max())


def _succeeds(trial: Callable[[], bool]) -> bool:
    try:
        return trial()
    except Exception:  # An architecture may refuse a shortcut in any way.
        return False
