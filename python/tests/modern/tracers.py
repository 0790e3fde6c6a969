"""Every way in which PyTorch records a function, each checked against eager mode on inputs that it has not seen.

A check takes a function of tensors, the inputs to record it with, and others of different sizes to run it with.
"""

import io

import torch
from torch.fx.experimental.proxy_tensor import make_fx


class Model(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs):
        return self.function(*inputs)


def as_tuple(results):
    return tuple(results) if isinstance(results, (tuple, list)) else (results,)


def results_and_gradients(function, inputs):
    results = as_tuple(function(*inputs))
    learnt = [tensor for tensor in inputs if tensor.requires_grad]
    losses = [result.sin().sum() for result in results if result.requires_grad]
    return results, torch.autograd.grad(losses, learnt) if losses else ()


def assert_same(got, want, *input_sets):
    for inputs in input_sets:
        torch.testing.assert_close(results_and_gradients(got, inputs), results_and_gradients(want, inputs))


def changing_sizes(inputs, others):
    """Mark the dimensions in which two sets of inputs differ."""
    return tuple(
        {axis: torch.export.Dim.DYNAMIC for axis, (m, n) in enumerate(zip(one.shape, other.shape)) if m != n}
        for one, other in zip(inputs, others)
    )


def check_compile(function, inputs, others, backend="aot_eager"):
    torch.compiler.reset()
    compiled = torch.compile(function, fullgraph=True, dynamic=True, backend=backend)
    with torch.fx.experimental._config.patch(use_duck_shape=False):  # or sizes that are equal by chance must stay so
        assert_same(compiled, function, inputs)
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_same(compiled, function, others)


def check_export(function, inputs, others, strict=False):
    sizes = {"inputs": changing_sizes(inputs, others)}
    program = torch.export.export(Model(function), tuple(inputs), dynamic_shapes=sizes, strict=strict)
    assert "torch.ops.scoria." in program.graph_module.print_readable(print_output=False)
    file = io.BytesIO()
    torch.export.save(program, file)
    file.seek(0)
    assert_same(torch.export.load(file).module(), function, inputs, others)


def check_strict_export(function, inputs, others):
    check_export(function, inputs, others, strict=True)


def check_make_fx(function, inputs, others):
    """Backward is recorded too."""

    def step(*tensors):
        return results_and_gradients(function, tensors)

    changed = [(x.detach() * 0.9).requires_grad_(x.requires_grad) if x.is_floating_point() else x for x in inputs]
    for mode, tensors in ("real", changed), ("symbolic", others):
        with torch.fx.experimental._config.patch(use_duck_shape=False):
            graph = make_fx(step, tracing_mode=mode)(*inputs)
        torch.testing.assert_close(graph(*tensors), step(*tensors))


def check_jit_trace(function, inputs, others):
    file = io.BytesIO()
    torch.jit.save(torch.jit.trace(Model(function), tuple(inputs)), file)
    file.seek(0)
    assert_same(torch.jit.load(file), function, inputs, others)


TRACERS = [check_compile, check_export, check_strict_export, check_make_fx, check_jit_trace]


def to_onnx(function, inputs, others, dynamo):
    """Give a model's bytes, from the exporter that is built on torch.export or from the older one."""
    model, sizes = Model(function).eval(), changing_sizes(inputs, others)
    names = [f"input{i}" for i in range(len(inputs))]
    if dynamo:
        program = torch.onnx.export(model, tuple(inputs), input_names=names, dynamic_shapes={"inputs": sizes})
        return program.model_proto.SerializeToString()
    file = io.BytesIO()
    axes = {name: {axis: f"{name}_{axis}" for axis in changing} for name, changing in zip(names, sizes)}
    torch.onnx.export(model, tuple(inputs), file, input_names=names, dynamic_axes=axes, dynamo=False)
    return file.getvalue()


def check_onnx(function, inputs, others, dynamo):
    import onnxruntime  # which knows only standard ops

    session = onnxruntime.InferenceSession(to_onnx(function, inputs, others, dynamo))
    for tensors in inputs, others:
        got = session.run(None, {f"input{i}": tensor.detach().numpy() for i, tensor in enumerate(tensors)})
        torch.testing.assert_close(tuple(map(torch.from_numpy, got)), as_tuple(function(*tensors)))
