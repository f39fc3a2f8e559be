"""The order and the groups of the problems panel."""

import pytest

from tests.support import name_in_a_code_page
from tests.workbench.client import Client

OLD = "".join(f"Value {n} Attach lost{n}.glb\n" for n in range(1, 251))
GOOD = "Model art/fox.glb\nLayer 2 Value 1 Attach art/hat_cap.glb Link Crown\nLayer 1\n"


@pytest.fixture
def client(kit):
    (kit / "old.fo3d").write_text(GOOD + OLD)
    return Client(kit, "legacy").go("model=old.fo3d&layer.2=1")


def shown(client):
    return [(group["key"].split()[0], group["count"]) for group in client["problems"]["groups"]]


def test_faults_of_the_latest_save_come_first_and_old_ones_stay_old(client):
    assert shown(client) == [("warning", 250)] and client["problems"]["items"] == []
    mistyped = "# which moves every line\n" + GOOD.replace("hat_cap", "hat_cpa") + OLD
    client.save_file("old.fo3d", mistyped)
    client.save_file("old.fo3d", mistyped + "Atach\n")
    client.save_file("old.fo3d", mistyped + "Atach\n")
    assert shown(client) == [("new", 2), ("warning", 250)] and client["problems"]["arrivals"] == 2
    assert [item["excerpt"]["marked"] for item in client["problems"]["items"]] == ["Atach", "art/hat_cpa.glb"]
    client.save_file("old.fo3d", GOOD)
    client.save_file("old.fo3d", GOOD + OLD)
    assert shown(client) == [("warning", 250)]


def test_an_old_fault_that_is_mended_is_new_when_it_comes_back(client):
    client.save_file("old.fo3d", GOOD + OLD.replace("Attach lost1.glb", "Attach art/hat_cap.glb Link Crown"))
    client.save_file("old.fo3d", GOOD + OLD)
    assert shown(client) == [("new", 1), ("warning", 249)]


def test_every_row_of_a_group_can_be_reached(client):
    [group] = client["problems"]["groups"]
    client.do("problems.fold", group=group["key"], is_open=True)
    for _ in range(4):
        client.do("problems.more", group=group["key"])
    assert {item["excerpt"]["marked"] for item in client["problems"]["items"]} == set(OLD.split()[3::4])


def test_a_name_in_a_code_page_does_not_stop_the_tab(kit):
    name = name_in_a_code_page(kit)
    (kit / f"{name}.glb").write_bytes((kit / "art/hat_cap.glb").read_bytes())
    client = Client(kit).go("model=hero.fo3d")
    assert len(client.points) and f"{name}.glb" in [row["name"] for row in client["browser"]["meshes"]]
    client.do("view.open", kind="model", name=f"{name}.glb")
    assert client.go(client["view"]["query"])["view"]["name"] == f"{name}.glb"
