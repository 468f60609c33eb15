"""Many bakes at once: shots × seeds × values, each in a process of its own, on Dask or a render manager."""
