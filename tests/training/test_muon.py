import pytest

pytest.importorskip("torch")

import torch

from nl2code_training.muon import Muon


@pytest.mark.parametrize("shape", [(8, 24), (24, 8)])
def test_it_steps_as_torchs_own_muon_does(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = (start.clone().requires_grad_() for _ in range(2))
    reference = torch.optim.Muon([theirs], 0.1, weight_decay=0.1, adjust_lr_fn="match_rms_adamw")
    optimizers = Muon([ours], 0.1, weight_decay=0.1), reference
    for _ in range(3):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimizer in optimizers:
            optimizer.step()
    assert (ours - theirs).norm() < 0.05 * (theirs - start).norm()
