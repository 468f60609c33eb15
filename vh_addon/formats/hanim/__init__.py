"""Reading H-Anim humanoids from X3D and VRML files. Nothing in a file is run, and no URL is fetched."""
