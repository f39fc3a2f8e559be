"""Default playback: start copies of a model on a sensible clip, at phases that differ but are repeatable."""

from sprue.runtime.autoplay import (
    choose_default_animation,
    copy_native_animator_data,
    native_animators_in_subtree,
    phase_for_instance,
    start_instance_playback,
)

__all__ = [
    "choose_default_animation",
    "copy_native_animator_data",
    "native_animators_in_subtree",
    "phase_for_instance",
    "start_instance_playback",
]
