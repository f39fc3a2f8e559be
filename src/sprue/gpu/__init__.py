"""The back end that poses and draws on a GPU, through `wgpu`. The CPU's results are its reference."""
