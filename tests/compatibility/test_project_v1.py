"""`sprue.toml` and its enums, as release 1 reads them. The files in `project_v1` never change."""

from pathlib import Path

import msgspec

import sprue
from sprue.core.settings import Convert, LayerNames, ModelLimits, Sidecar


def test_every_key_is_read():
    settings = sprue.open(Path(__file__).parent / "project_v1").settings
    assert settings.dialect == "legacy"
    assert settings.enums["CritterStateAnim"] == {"None": 0, "Unarmed": 1, "Knife": 4, "Club": 5}
    assert settings.enums["Hat"] == {"Cap": 1}
    assert settings.limits == ModelLimits(layers=40, textures=2, bones=80, bones_per_vertex=8)
    assert msgspec.structs.astuple(settings.engine)[:15] == (
        *(0.5, 5, 30, 41.2, False, 200, 60),
        *("Head", ("L_Leg", "R_Leg"), 90, 0.7, 0.3, 50, 70, 110),
    )
    assert settings.layers == {"hat": LayerNames(index=35, values={"cap": 1, "helmet": -2})}
    assert settings.rules == {"path-case": "error", "texture-missing": "warning", "attachment-units": "off"}
    assert settings.visibility == {
        "art/hero.glb": Sidecar(
            file="art/hero.nnl", groups={0: "Fist", 15: ("Palm", "Ring")}, zero_key_both=True
        )
    }
    assert settings.convert == Convert(metres=True, y_up=True)
