"""What games really do: play every frame, act from callbacks, write to what they are handed, use threads."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sprue
from tests.runtime.files import glb
from tests.runtime.kit import close
from tests.support import write_tree


@pytest.fixture(params=["instance", "crowd"])
def live(request, lib):
    return lib.instance("hero.fo3d") if request.param == "instance" else lib.crowd("hero.fo3d", 3)


def vertices(live):
    if isinstance(live, sprue.Crowd):
        return live.skin()[0]
    return np.concatenate([batch.positions for batch in live.batches])


def recorder(events):
    return lambda event, particle, ids=None: events.append(f"{event} {getattr(particle, 'name', particle)}")


def test_a_child_that_joined_in_step_stays_so_when_the_request_is_repeated(live):
    for frame in range(6):
        live.play("Unarmed", "Walk")
        if frame == 3:
            live.set_layers({1: 4})
        live.update(0.1)
    close(vertices(live)[:, 2].max(), 0.6)  # only the flag moves along Z, by a unit in a second


def test_a_child_restarts_with_its_parent_after_a_pair_that_it_lacks(live):
    live.set_layers({1: 4})
    for action in ("Walk", "Limp", "Walk"):
        live.play("Unarmed", action, fade=0)
        live.update(0.2)
    close(vertices(live)[:, 2].max(), 0.2)


@pytest.mark.parametrize("wrong", ["no", np.array([True, False, True])])
def test_a_switch_must_be_true_or_false(live, wrong):
    for call in (
        lambda: live.play("Unarmed", "Walk", once=wrong),
        lambda: live.play_clip("Walk", freeze=wrong),
        lambda: live.show_group(0, wrong),
    ):
        with pytest.raises(sprue.SprueError, match="true or false"):
            call()


def test_arguments_of_the_wrong_kind_are_named(lib):
    crowd = lib.crowd("hero.fo3d", 2)
    with pytest.raises(sprue.SprueError, match="`which`"):
        crowd.remove({1, "a"})
    with pytest.raises(sprue.SprueError, match="CritterActionAnim"):
        crowd.on(print, at=0, action=np.array([1, 3]))
    with pytest.raises(sprue.SprueError, match="`key` must be the key of a texture, not None"):
        lib.texture(lib.instance("knife.obj").batches[0].textures[0])


def test_every_listener_hears_changes_in_order_though_one_makes_more(live):
    def swap(event, particle, ids=None):
        if event == "created" and getattr(particle, "name", particle) == "smoke.spk":
            live.set_layers({3: 2})

    events = []
    live.on_particles(swap)
    live.on_particles(recorder(events))
    live.set_layers({3: 1})
    assert events == ["created smoke.spk", "removed smoke.spk", "created fire.spk"]


def test_a_listener_hears_the_changes_that_it_makes_on_subscribing(live):
    def undress(*arguments):
        recorder(events)(*arguments)
        live.set_layers({})

    events = []
    live.set_layers({3: 1})
    live.on_particles(undress)
    assert events == ["created smoke.spk", "removed smoke.spk"]


def test_a_callback_that_raises_only_delays_the_others(live):
    calls = []
    live.on(lambda *_: 1 / 0, at=0.25)
    live.on(lambda *_: calls.append("hit"), at=0.25)
    live.play("Unarmed", "Walk")
    with pytest.raises(ZeroDivisionError):
        live.update(0.5)
    live.update(0)
    assert calls == ["hit"]


def test_a_listener_that_raises_on_subscribing_is_not_subscribed(live):
    live.set_layers({3: 1})
    with pytest.raises(ZeroDivisionError):
        live.on_particles(lambda *_: 1 / 0)
    events = []
    live.on_particles(recorder(events))
    live.set_layers({})
    assert events == ["created smoke.spk", "removed smoke.spk"]


def test_a_cancelled_callback_is_not_called_though_it_was_due(live):
    calls = []
    live.on(lambda *_: cancel(), at=0.25)
    cancel = live.on(lambda *_: calls.append("hit"), at=0.25)
    live.play("Unarmed", "Walk")
    live.update(0.5)
    assert calls == []


def test_cancelling_twice_ends_one_subscription(live):
    events = []
    listener = recorder(events)
    cancel, _ = live.on_particles(listener), live.on_particles(listener)
    cancel()
    cancel()
    live.set_layers({3: 1})
    assert events == ["created smoke.spk"]


def test_a_callback_gets_no_id_that_an_earlier_one_removed(lib):
    crowd, heard = lib.crowd("hero.fo3d", 3), []
    crowd.on(lambda ids: crowd.remove(ids[0]), at=0.25)
    crowd.on(lambda ids: heard.append(ids.tolist()), at=0.25)
    crowd.on(crowd.remove, at=0.25)
    crowd.on(lambda ids: heard.append(ids.tolist()), at=0.25)
    crowd.play("Unarmed", "Walk")
    crowd.update(0.5)
    assert heard == [[1, 2]]


@pytest.mark.parametrize("answer", ["Walk", 3, (1, 2, 3), ("Unarmed", "Wlak")])
def test_a_bad_answer_from_the_hook_changes_nothing(lib, answer):
    hero = lib.instance("hero.fo3d")
    hero.substitute = lambda state, action: answer
    with pytest.raises(sprue.SprueError, match=r"substitute|Wlak"):
        hero.play("Unarmed", "DeadFront")
    with pytest.raises(sprue.SprueError, match=r"substitute|Wlak"):
        hero.move(210, speed=100)  # RunBack is not mapped
    hero.update(1)
    assert hero.facing == 0


def test_what_a_kernel_indexes_by_cannot_be_replaced(lib):
    hero, other, (group,) = (
        lib.instance("knife.obj"),
        lib.instance("hero.fo3d"),
        lib.crowd("hero.fo3d", 3).groups,
    )
    for owner, name, value in [
        (hero, "model", other.model),
        (hero, "outfit", other.outfit),
        (group, "ids", group.ids[:1]),
        (group, "outfit", hero.outfit),
        (hero.batches[0], "geometry", other.batches[0].geometry),
        (hero.batches[0], "joint_indices", np.full((3, 4), 2**30, np.int32)),
        (group.batches[0], "weights", np.ones((1, 4), np.float32)),
    ]:
        with pytest.raises(AttributeError):
            setattr(owner, name, value)


@pytest.mark.parametrize("name", ["joint_indices", "weights", "triangles", "bind_positions", "uvs", "colors"])
def test_shared_arrays_cannot_be_made_writable(lib, name):
    with pytest.raises(ValueError, match="WRITEABLE"):
        getattr(lib.instance("hero.fo3d").batches[0], name).setflags(write=True)


def test_lists_of_batches_are_the_callers_own(lib):
    hero, (group,) = lib.instance("hero.fo3d"), lib.crowd("hero.fo3d", 1).groups
    for batches in (hero.batches, group.batches):
        batches += lib.crowd("hero.fo3d", 1000).groups[0].batches
    assert len(hero.batches) == len(group.batches) == 2


def test_an_attachment_whose_file_has_changed_gets_new_rows(tmp_path):
    def tower(height):
        return glb(
            {f"N{n}": (f"N{n - 1}" if n else "", (0, 1, 0)) for n in range(height)}, [f"N{height - 1}"]
        )

    files = {
        "a.glb": tower(1),
        "b.glb": tower(1),
        "a.fo3d": "Model a.glb\nLayer 1 Value 1 Attach b.glb Link N0",
    }
    lib = sprue.open(write_tree(tmp_path, files))
    hero = lib.instance("a.fo3d", layers={1: 1})
    write_tree(tmp_path, {"b.glb": tower(20)})
    lib.resources.forget(["b.glb"])
    hero.set_layers({1: 1, 2: 1})
    close(hero.bounds()[1], (1, 22, 0))


@pytest.fixture
def quick_switching():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(usual)


def test_threads_may_each_drive_a_crowd_of_one_library(tmp_path, quick_switching):
    clips = {f"C{n}": {"Box": {0: (0, 0, 0), 1: (n, 0, 0)}} for n in range(120)}
    lib = sprue.open(write_tree(tmp_path, {"a.glb": glb({"Box": ("", (0, 0, 0))}, ("Box",), clips)}))
    crowds, ready = [lib.crowd("a.glb", 2) for _ in range(4)], threading.Barrier(4)

    def drive(crowd, first):
        ready.wait()
        for n in np.roll(range(120), 30 * first):
            crowd.play_clip(f"C{n}", fade=0)
            crowd.update(0.5)
            close(crowd.joint("Box")[:, 0, 3], [n / 2] * 2)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(drive, crowds, range(4)))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_gets_threads_of_its_own(lib):
    crowd = lib.crowd("hero.fo3d", 8)
    crowd.threads = 2
    crowd.update(0.1)
    child = multiprocessing.get_context("fork").Process(target=crowd.update, args=(0.1,))
    child.start()
    child.join(10)
    child.kill()
    assert child.exitcode == 0


def test_particles_are_announced_even_if_the_hook_raises_for_the_legs(lib):
    hero, heard = lib.instance("hero.fo3d"), []
    hero.look(0)
    hero.move(180, speed=1000)  # it runs backwards, which is not mapped
    hero.on_particles(lambda event, particle: heard.append((event, particle.name)))
    hero.substitute = lambda state, action: 1 / 0
    with pytest.raises(ZeroDivisionError):
        hero.set_layers({3: 1})
    assert heard == [("created", each.name) for each in hero.particles] == [("created", "smoke.spk")]
