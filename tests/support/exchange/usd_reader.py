"""Prints what usd-core makes of a file, as JSON."""

import json
import sys

import numpy as np
from pxr import Usd, UsdGeom, UsdSkel, UsdValidation

stage = Usd.Stage.Open(sys.argv[1])
frames = range(int(stage.GetStartTimeCode()), int(stage.GetEndTimeCode()) + 1)
validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
found = {
    "mistakes": [error.GetMessage() for error in UsdValidation.ValidationContext(validators).Validate(stage)],
    "units": [UsdGeom.GetStageMetersPerUnit(stage), UsdGeom.GetStageUpAxis(stage), stage.GetTimeCodesPerSecond()],
    "names": [prim.GetMetadata("displayName") for prim in stage.GetDefaultPrim().GetChildren()],
    "agents": {},
    "points": [],
    "instances": [{} for _ in frames],
}


def placed(points, matrix):
    return np.array(points) @ np.array(matrix)[:3, :3] + np.array(matrix)[3, :3]


cache, skins = UsdSkel.Cache(), {}
for prim in stage.Traverse():
    if prim.IsA(UsdSkel.Skeleton):
        query, root = cache.GetSkelQuery(UsdSkel.Skeleton(prim)), prim.GetParent()
        poses = [query.ComputeJointWorldTransforms(UsdGeom.XformCache(frame)) for frame in frames]
        joints = np.array(poses)[:, :, 3, :3].swapaxes(0, 1).tolist()
        agent = found["agents"][root.GetAttribute("userProperties:vh_agent").Get()] = {
            "joints": dict(zip(UsdSkel.Skeleton(prim).GetJointNamesAttr().Get(), joints)),
            "group": root.GetAttribute("userProperties:vh_group").Get(),
        }
        mesh = UsdGeom.Mesh(next(child for child in root.GetChildren() if child.IsA(UsdGeom.Mesh)))
        agent["shown"], skins[mesh.GetPath()] = [mesh.ComputeVisibility(f) != "invisible" for f in frames], agent
    elif prim.IsA(UsdGeom.PointInstancer):
        points = UsdGeom.PointInstancer(prim)
        models = [
            UsdGeom.Mesh.Get(stage, path).GetPointsAttr().Get() for path in points.GetPrototypesRel().GetTargets()
        ]
        for frame, now in zip(frames, found["instances"]):
            agents, world = (
                prim.GetAttribute("primvars:vh_agent").Get(frame),
                points.ComputeLocalToWorldTransform(frame),
            )
            matrices = points.ComputeInstanceTransformsAtTime(frame, frame) if agents else ()
            for agent, model, matrix in zip(agents, points.GetProtoIndicesAttr().Get(frame), matrices):
                now[agent] = placed(models[model], matrix * world)[::50].tolist()

stage.SetEditTarget(stage.GetSessionLayer())
UsdSkel.BakeSkinning(stage.Traverse())
for mesh in (UsdGeom.Mesh(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)):
    last = placed(mesh.GetPointsAttr().Get(frames[-1]), mesh.ComputeLocalToWorldTransform(frames[-1])).tolist()
    skins.get(mesh.GetPath(), {})["skin"] = last
    found["points"] += last
print(json.dumps(found))
