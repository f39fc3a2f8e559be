"""Default playback: start many copies of a model on a sensible clip, out of step, the same in every run."""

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
