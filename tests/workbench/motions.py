"""What the tests of the Clips and Mix tabs share."""

import numpy as np

DANCE = "art/Dance.bvh"


def odd_dance(kit):
    """The demo's motion capture, with a right arm that neither its names nor its shape give away."""
    text = (kit / DANCE).read_text()
    assert text.count("OFFSET -28 0 0") == 1
    odd = text.replace("RightForeArm", "Bone7").replace("RightArm", "Bone6")
    return odd.replace("OFFSET -28 0 0", "OFFSET -45 0 0")


def joints(client, *, of_source=False):
    """The place of each joint of the model, or of the source, as the page would draw it."""
    places = client.last["frame"]["joints"].reshape(-1, 3)
    return {
        joint["name"]: place
        for joint, place in zip(client.last["scene"]["joints"], places, strict=True)
        if joint["name"] and (joint["is_source"] if of_source else joint["rig"] == 0)
    }


def assert_same_pose(client, instance):
    for name, place in joints(client).items():
        np.testing.assert_allclose(place, instance.joint(name)[:3, 3], atol=2e-4, err_msg=name)


def direction(places, start, end):
    way = places[end] - places[start]
    return way / np.linalg.norm(way)


def draft(client, path):
    """A file's text with the unsaved edits."""
    return client.session.workspace.tree.read(path).decode()
