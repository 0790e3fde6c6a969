import gc
import pickle

import numpy as np
import pytest

import scoria
from scoria._arrays import Output, run_op

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    "array",
    [
        np.arange(24, dtype=">f4").reshape(2, 3, 4).T,
        np.arange(14, dtype=np.uint8)[::2],
        np.array([True, False, True]),
        np.array(1 + 2j),
        np.empty((0, 3), np.float16),
    ],
)
def test_any_array_comes_back(array):
    resident = scoria.to_device(array)
    assert (resident.shape, resident.dtype.name, resident.nbytes) == (array.shape, array.dtype.name, array.nbytes)
    np.testing.assert_array_equal(resident.get(), array)
    assert np.asarray(resident, np.complex128).dtype == np.complex128
    assert scoria.to_device(resident) is resident


def test_views_share_their_memory():
    array = np.arange(30, dtype=np.int16).reshape(5, 6)
    resident = scoria.to_device(array)
    resident[-2].set(array[0])
    array[-2] = array[0]
    view = resident[1:].reshape(-1, 2, 2)[3:]
    del resident
    np.testing.assert_array_equal(view, array[1:].reshape(-1, 2, 2)[3:])
    assert [row.shape for row in view] == [(2, 2)] * 3


def test_a_chain_stays_on_the_device(each_driver, monkeypatch):
    sinograms = RANDOM.random((3, 21, 34), np.float32)
    fft, fbp = scoria.FFT(template=sinograms, axes=-1), scoria.Backprojection((21, 34), (19, 23))
    want, resident = fbp(sinograms), scoria.to_device(sinograms)
    with monkeypatch.context() as patch:
        patch.delattr(scoria.DeviceArray, "get")
        back = fft.ifft(fft.fft(resident))
        results = [fbp(back), fbp.backprojection(fbp.sino_filter(back, output=back)), fbp(resident[1])]
    for got, expected in zip(results, [want, want, want[1]]):
        assert isinstance(got, scoria.DeviceArray)
        np.testing.assert_allclose(got, expected, atol=1e-5)
    np.testing.assert_array_equal(resident, sinograms)


def test_either_side_may_be_on_the_host():
    signal = RANDOM.random((4, 10)).astype(np.complex64)
    plan, want = scoria.FFT(template=signal), np.fft.fftn(signal)
    resident, strided = scoria.DeviceArray((4, 10), np.complex64), np.empty((10, 4), np.complex64).T
    assert plan.fft(signal, output=resident) is resident
    np.testing.assert_allclose(resident, want, atol=1e-5)
    assert plan.ifft(resident, output=strided) is strided
    np.testing.assert_allclose(strided, signal, atol=1e-6)
    np.testing.assert_allclose(plan.ifft(resident, output=resident), signal, atol=1e-6)


def test_an_op_by_name_runs_where_its_arrays_are(device):
    signal = RANDOM.random(12, np.float32)
    with scoria.Device(device.info.index) as other:
        inputs = {"signal": scoria.to_device(signal, device=other)}
        (spectrum,) = run_op("fft", {"spectrum": Output((7,), np.complex64)}, inputs, norm="ortho")
        assert spectrum.device is other
        np.testing.assert_allclose(spectrum, np.fft.rfft(signal, norm="ortho"), atol=1e-6)
        with pytest.raises(scoria.ArgumentError, match="another device"):
            scoria.FFT(12, np.float32).ifft(spectrum)
    with pytest.raises(scoria.Error, match="closed"):
        spectrum.get()


def test_errors():
    plan, resident = scoria.Backprojection((8, 8)), scoria.DeviceArray((8, 8))
    for mistake, exception, message in [
        (lambda: scoria.to_device(["a"]), TypeError, "str"),
        (lambda: scoria.to_device([1j], np.float32), TypeError, "complex"),
        (lambda: scoria.to_device(np.ma.masked_equal([1, 2], 1)), ValueError, "masked"),
        (lambda: scoria.DeviceArray((2**40, 2**40)), ValueError, "at most"),
        (lambda: scoria.DeviceArray(2**44), MemoryError, "at most"),
        (lambda: plan(scoria.to_device(np.ones((8, 8)))), TypeError, r'to_device\(array, "float32"\)'),
        (lambda: plan(resident[:4]), ValueError, r"\(4, 8\), want \(8, 8\)"),
        (lambda: plan(resident, output=resident[:4]), ValueError, r"\(4, 8\), want \(8, 8\)"),
        (lambda: plan(resident, output=resident), ValueError, "overlaps"),
        (lambda: resident.set(np.ones(64)), ValueError, r"\(64,\)"),
        (lambda: resident.reshape(-1, 7), ValueError, "cannot view"),
        (lambda: resident[::2], ValueError, "contiguous"),
        (lambda: resident[8], IndexError, "range"),
        (lambda: pickle.dumps(resident), TypeError, "pickled"),
    ]:
        with pytest.raises(exception, match=message):
            mistake()


def test_memory_goes_with_the_array(device):
    plan = scoria.FFT(1024, np.complex64)
    gc.collect()
    before = device.memory_usage().used_bytes
    for _ in range(20):
        plan.fft(scoria.DeviceArray(1024, np.complex64))
    assert device.memory_usage().used_bytes == before


def aligned(shape, dtype, misplaced=0):
    """Give zeros that start on the strictest alignment of any driver, or some bytes past it."""
    size = np.empty(shape, dtype).nbytes
    room = np.zeros(size + 512, np.uint8)
    return room[-room.ctypes.data % 256 + misplaced :][:size].view(dtype).reshape(shape)


@pytest.mark.parametrize(("misplaced", "in_place"), [(0, False), (0, True), (8, False)])
def test_large_host_arrays_are_not_copied_where_the_driver_can(device, misplaced, in_place):
    signal = aligned((8200, 64), np.complex64, misplaced)
    signal[:] = RANDOM.random(signal.shape)
    want, output = np.fft.fft(signal), signal if in_place else aligned(signal.shape, np.complex64, misplaced)
    with scoria.Device(device.info.index, validate=True) as own:
        plan = scoria.FFT(template=signal, axes=-1, device=own)
        plan.fft(signal, output=output)
        has_copy = own.memory_usage().used_bytes >= signal.nbytes
    assert has_copy == (misplaced != 0 or device.info.kind != "cpu")
    np.testing.assert_allclose(output, want, atol=1e-4)


def test_shapes_that_keep_changing_do_not_pile_up(device):
    signals = aligned((4200, 64), np.complex64, misplaced=8)
    with scoria.Device(device.info.index) as own:
        for count in range(4160, 4200):
            outputs = {"spectrum": Output((count, 64), np.complex64)}
            run_op("fft", outputs, {"signal": signals[:count]}, own, axes=[1])
        assert 0 < own.memory_usage().used_bytes < 64 << 20
