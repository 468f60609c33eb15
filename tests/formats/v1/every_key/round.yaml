
version: 1
parameters: {posts: {type: places}, who: {type: target, default: people}}
do: [{go_to: $posts}, {face: $who}]
