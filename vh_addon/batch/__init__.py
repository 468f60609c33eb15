"""Many bakes at once: shots × seeds × values, each in a process of its own, here, on Dask or on a render manager."""
