version: 1
help: Each party goes somewhere, stands in a ring for a while, and moves on. Give the group a `party` of 2 or more.
parameters:
  area: {type: places, help: Where to stand}
  talk: {type: number, unit: s, least: 1, default: [15, 40], help: How long a chat lasts}
  roam: {type: number, unit: s, least: 0, default: [3, 6], help: How long to walk between chats}
states:
  gathering:
    do: {go_to: $area}
    transitions: chatting
  chatting:
    do: huddle
    transitions: {to: roaming, when: {after: $talk}}   # a party's members draw the same time
  roaming:
    do: {wander: , for: $roam, speed: 0.8}
    transitions: gathering
