"""The compute shaders give the palettes that the CPU does, within 0.001 of the model's diagonal."""

import numpy as np
import pytest
from hypothesis import settings
from hypothesis.stateful import invariant

from benchmarks import rigs
from benchmarks.harness import POWER_ARMOUR
from sprue import Frustum, GpuCrowd, SprueError
from sprue.assets import Skeleton
from sprue.gpu.device import default_gpu
from sprue.runtime import Frame
from tests.long_clips import captured
from tests.runtime import test_crowd
from tests.runtime.frames import skinned
from tests.runtime.kit import WALK, Kit, X, Y, Z, asset, close, described, drawable, turn
from tests.runtime.test_frame import foxes
from tests.support import needs_shared

KIT = test_crowd.KIT


def assert_posed_alike(remote, camera=None):
    theirs = remote.frame(camera)
    palettes, ours = remote.read(theirs), remote.crowd.frame(camera)
    assert theirs.draws == ours.draws and np.array_equal(theirs.ids, ours.ids)
    diagonal = np.linalg.norm(np.ptp(remote.crowd.model.mesh.bounds(), axis=0))
    for draw in ours.draws:
        close(skinned(Frame(palettes, [], ours.ids, 0), draw), skinned(ours, draw), 1e-3 * diagonal)


class GpuBesideCpu(test_crowd.CrowdBesideInstances):
    def __init__(self):
        super().__init__()
        self.remote = GpuCrowd(self.crowd)

    @invariant()
    def they_agree(self):
        assert_posed_alike(self.remote)


TestGpuBesideCpu = GpuBesideCpu.TestCase
TestGpuBesideCpu.settings = settings(max_examples=20, stateful_step_count=30)


def test_foxes_with_fades_masks_and_additive_tracks_are_posed_from_a_few_bytes(library):
    remote = GpuCrowd(crowd := foxes(library))
    crowd.play_clip("Wave", fade=1, which=crowd.ids[::2])
    crowd.play_clip("Attack", track=1, mask="Head", weight=0.7)
    crowd.play_clip("Run", track=2, additive=True, weight=0.5, which=crowd.ids[::3])
    crowd.place(np.random.default_rng(0).normal(size=(256, 3)), facing=np.arange(256))
    remote.update(0.3)
    assert_posed_alike(remote)
    assert remote.uploaded < crowd.frame().palettes.nbytes / 4


def test_the_cpu_poses_only_those_who_aim(library, monkeypatch):
    remote = GpuCrowd(crowd := library.crowd("hero.fo3d", 100))
    crowd.play("Unarmed", "Walk", fade=0)
    with monkeypatch.context() as patch:
        patch.setattr("sprue.animation.team.Team.pose", None)
        patch.setattr("sprue.animation.mixer.pose", None)
        remote.update(0.1)
        remote.frame()
    plain = remote.uploaded
    crowd.aim("Head", (1, 1, 1), which=[3, 4])
    assert_posed_alike(remote)
    assert 0 < remote.uploaded - plain < 3 * 64 * len(crowd.joint_names)


def test_only_those_in_view_are_posed(library):
    remote = GpuCrowd(crowd := foxes(library, 40))
    crowd.place(np.outer(np.arange(40) - 20, 5 * Z))
    remote.frame()
    everyone = remote.uploaded
    assert_posed_alike(remote, Frustum.perspective((0, 1, -50), -100 * Z))
    assert remote.uploaded < everyone / 2


@needs_shared
def test_an_engines_model_in_power_armour():
    remote = GpuCrowd(crowd := rigs.tla().crowd("VbMaleStrong.fo3d", 2, [{}, POWER_ARMOUR]))
    crowd.play(1, 3, phase=[0.2, 0.7])
    remote.update(0.1)
    assert_posed_alike(remote)


@pytest.mark.parametrize(
    ("seconds", "joints"), [(1, 300), (1, 1100), (400, 200)], ids=["deep", "huge", "long"]
)
def test_large_rigs_and_long_clips(seconds, joints):
    crowd = Kit({"body.glb": captured(seconds, joints)}, described()).crowd(3)
    crowd.play_clip("Take", phase=[0.1, 0.5, 0.9], fade=0)
    assert_posed_alike(GpuCrowd(crowd))


def test_a_sheared_joint():
    sheared = np.eye(4)
    sheared[0, 1] = 0.5
    rig = Skeleton.from_matrices(["", "Lean", "Tip"], [-1, 0, 1], [np.eye(4), sheared, np.eye(4)])
    body = asset(rig, drawable(rig, "Tip"), Spin=[turn(rig, "Tip", Z, (0, 0), (1, 90))])
    crowd = Kit({"body.glb": body}, described()).crowd(2)
    crowd.play_clip("Spin", phase=[0.3, 0.6], fade=0)
    assert_posed_alike(GpuCrowd(crowd))


def test_more_members_than_one_row_of_a_dispatch():
    crowd = Kit({"body.glb": captured(1, 2)}, described()).crowd(70_000)
    crowd.play_clip("Take", phase=np.linspace(0, 1, 70_000), fade=0)
    remote = GpuCrowd(crowd)
    close(remote.read(remote.frame()), crowd.frame().palettes)


def own_device(**limits):
    return default_gpu().device.adapter.request_device_sync(required_limits=limits)


def test_a_program_reads_the_palettes_in_a_shader_of_its_own():
    device, crowd = own_device(), KIT.crowd(4)
    crowd.play(*WALK, phase=0.5, fade=0)
    crowd.place(np.outer(range(4), X + Y))
    frame = GpuCrowd(crowd, device).frame()
    code = """
        @group(0) @binding(0) var<storage> palettes: array<mat3x4f>;
        @group(0) @binding(1) var<storage, read_write> points: array<vec3f>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) at: vec3u) {
            points[at.x] = vec4f(1, 2, 3, 1) * palettes[at.x];
        }"""
    pipeline = device.create_compute_pipeline(
        layout="auto", compute={"module": device.create_shader_module(code=code)}
    )
    points = device.create_buffer(size=16 * frame.palette_count, usage="STORAGE|COPY_SRC")
    entries = [{"binding": 0, "resource": frame.palettes}, {"binding": 1, "resource": points}]
    commands = device.create_command_encoder()
    run = commands.begin_compute_pass()
    run.set_pipeline(pipeline)
    run.set_bind_group(0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries))
    run.dispatch_workgroups(frame.palette_count)
    run.end()
    device.queue.submit([commands.finish()])
    found = np.frombuffer(device.queue.read_buffer(points), np.float32).reshape(-1, 4)[:, :3]
    close(found, crowd.frame().palettes @ (1, 2, 3, 1))


def test_a_crowd_past_the_buffer_limit_is_refused_and_a_smaller_one_goes_on():
    crowd = KIT.crowd(10_000)
    remote = GpuCrowd(crowd, own_device(max_storage_buffer_binding_size=2**23))
    with pytest.raises(SprueError, match=r"hero\.fo3d take 9\.2 MiB.*holds 8\.0.*fewer members"):
        remote.frame()
    crowd.remove(crowd.ids[100:])
    assert_posed_alike(remote)


def test_a_lost_device_is_an_error_and_the_crowd_goes_on():
    remote = GpuCrowd(crowd := KIT.crowd(2), device := own_device())
    expected = remote.read(remote.frame())
    device.destroy()
    with pytest.raises(SprueError, match="was lost"):
        remote.frame()
    close(crowd.frame().palettes, expected)


@pytest.mark.parametrize(
    ("arguments", "said"), [([KIT.instance], "a Crowd"), ([lambda: KIT.crowd(1), str], "device")]
)
def test_wrong_arguments_are_refused(arguments, said):
    with pytest.raises(SprueError, match=said):
        GpuCrowd(*(make() for make in arguments))
