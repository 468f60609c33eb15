# A guide leads a tour over two storeys. `vh render museum.blend -o tour.mp4` gives it with voice and subtitles.
version: 1
scene: museum.blend
frames: [1, 1500]
seed: 12

places:
  lobby: {at: [-6.5, -5, 0], radius: 2.4}
  desk: {at: [-5, -2.2, 0], radius: 0}
  by the globe: {at: [-3.7, 0.2, 0], radius: 0}
  by the obelisk: {at: [3.5, 0.3, 0], radius: 0}
  by the painting: {at: [-2.2, 5.9, 2.7], radius: 0}

objects:
  Globe: {description: This globe was painted before anyone had mapped the poles.}
  Obelisk: {description: The obelisk was cut from one block of red granite.}
  Painting: {description: And here is a sail at dawn. That is the end of our tour.}

groups:
  - name: guide
    count: 1
    spawn: desk
    speed: 1.2
    behaviour:
      states:
        tour:
          history: true   # after a question, it goes on from the same exhibit
          states:
            globe: {behaviour: present, with: {exhibit: globe, spot: by the globe, audience: visitors}, transitions: obelisk}
            obelisk: {behaviour: present, with: {exhibit: obelisk, spot: by the obelisk, audience: visitors}, transitions: painting}
            painting: {behaviour: present, with: {exhibit: painting, spot: by the painting, audience: visitors}}
          transitions:
            - {to: answering, when: {event: question}, interrupt: true}
            - farewell
        answering:
          do: [{face: asker}, {together: [{say: "Yes, but please do not use a flash."}, nod]}]
          transitions: tour
        farewell:
          do: [{send: thanks}, {together: [wave, {express: joy, seconds: 3}]}]

  - name: followers
    kind: visitors
    count: 10
    spawn: lobby
    do: &visit
      - {together: [{follow: guide, behind: 2}, {repeat: {look_at: guide}}], until: {event: thanks}}
      - {clap: [5, 9]}
  - {name: straggler, kind: visitors, count: 1, spawn: lobby, speed: 0.65, do: *visit}
  - name: asker
    kind: visitors
    count: 1
    spawn: lobby
    do:
      together:
        - *visit
        - [{wait: , until: {for_all: guide, when: {near: by the obelisk, within: 3}}}, {say: "May we take pictures?"}, {send: question}]
