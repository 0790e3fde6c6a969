"""Comparing another library's layer with itself under `scoria.torch.patch`."""

from contextlib import contextmanager
from unittest import mock

import torch

import scoria.torch


@contextmanager
def library_calls():
    """List the ops that reach the library."""
    names, call_op = [], scoria.torch._tensors.call_op

    def note(device, op, *arguments, **options):
        names.append(op)
        call_op(device, op, *arguments, **options)

    with mock.patch("scoria.torch._tensors.call_op", note):
        yield names


def shaken(model):
    """New layers put their samples on whole pixels, where slopes jump, and weigh them all alike."""
    torch.manual_seed(0)
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if "sampling_offsets" in name or "attention_weights" in name:
                parameter.add_(torch.randn_like(parameter) * 0.1)
    return model.eval()


def step(model, run):
    output = run()
    learnt = [parameter for parameter in model.parameters() if parameter.requires_grad]
    gradients = torch.autograd.grad(output.sin().sum(), learnt, allow_unused=True)
    return output, [gradient for gradient in gradients if gradient is not None]


def assert_patch_routes(model, run, layers):
    with library_calls() as calls:
        with scoria.torch.patch():
            got = step(model, run)
        want = step(model, run)
    assert calls == ["attend"] * layers + ["attend_backward"] * layers
    torch.testing.assert_close(got, want, rtol=1e-4, atol=1e-4)
