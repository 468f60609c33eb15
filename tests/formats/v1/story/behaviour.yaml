version: 1
help: Greets, bows and waits. It needs each kind of node.
parameters:
  pause: {type: number, default: 2}
  alarm: {type: condition, default: {after: 60}}
variables: {keen: 1}
states:
  greet:
    do: {together: [{say: Héllo.}, {express: joy, seconds: 1}, {look_at: porter}], for: 1.5}
    transitions: bow
  bow:
    do: [{perform: bob}, {wait: $pause}]
    transitions: {to: attend, once: done}
  attend:
    prefer: strongest
    situations:
      alone: {when: {not: {near: porter, within: 1}}, do: wait, next: [met]}
      met: {do: wave}
  flee:
    behaviour: {do: {go_to: east}}
from_any:
  - {to: flee, when: $alarm}
