"""The rules of docs/behaviours.md for one agent, on plain dictionaries. It shares no code with the add-on."""

STEP = 0.05


class Agent:
    def __init__(self, machine, variables):
        self.step, self.variables, self.events, self.log, self.shown = 0, dict(variables), set(), [], ""
        self.machine = Machine(self, machine, "")
        self.machine.start()

    def live(self, steps, events_at):
        """The state on each step. `log` then holds (step, from, to, which, degrees)."""
        states = []
        for self.step in range(steps):
            self.events |= events_at(self.step)
            if self.machine.phase != "over":
                self.machine.tick()
            states.append(self.shown)
        return states

    def degrees(self, condition, since):
        if condition is None:
            return []
        (verb, value), *_ = condition.items()
        if verb in ("and", "or", "not"):
            parts = [self.degrees(part, since) for part in ([value] if verb == "not" else value)]
            tops = [part[0] for part in parts]
            return [{"and": min(tops), "or": max(tops), "not": 1 - tops[0]}[verb], *(x for part in parts for x in part)]
        if verb == "after":
            return [int(self.step - since >= round(value / STEP))]
        if verb == "frame":
            return [int(value <= self.step <= condition["last"])]
        return [int(value in self.events if verb == "event" else self.variables[value] > condition["above"])]


class Actions:
    def __init__(self, agent, actions):
        self.agent, self.left, self.since = agent, list(actions or ()), agent.step

    def tick(self):
        while self.left:
            action, agent = self.left[0], self.agent
            if action == "fail":
                return "failed"
            if "wait" in action and agent.step - self.since < round(action["wait"] / STEP):
                return None
            if "increase" in action:
                agent.variables[action["increase"]] += 1
            if "set" in action:
                agent.variables[action["set"]] = action["to"]
            self.left, self.since = self.left[1:], agent.step
        return "done"


class Machine:
    def __init__(self, agent, written, prefix):
        self.agent, self.states, self.prefix = agent, written["states"], prefix
        self.from_any, self.history = written.get("from_any", []), written.get("history", False)
        self.first = self.bound_for = next(iter(self.states))
        self.inner = {
            name: Machine(agent, state, f"{prefix}{name}/") for name, state in self.states.items() if "states" in state
        }
        self.phase = "over"

    def start(self):
        self.name = self.bound_for = self.bound_for if self.history else self.first
        self.phase, self.any_since = "fresh", [self.agent.step] * len(self.from_any)

    @property
    def state(self):
        return self.states[self.name]

    @property
    def child(self):
        """The machine in the present state, while it runs."""
        child = self.inner.get(self.name)
        return child if child and child.phase not in ("over", "fresh") else None

    def is_end(self):
        leads_out = self.state.get("transitions") or any(each["to"] != self.name for each in self.from_any)
        return self.state.get("end", not leads_out)

    def is_at_end(self):
        return self.is_end() and self.phase == "doing" and (not self.child or self.child.is_at_end())

    def tick(self):
        self.left = set()
        self.agent.shown = self.prefix + self.name
        if self.phase == "fresh":
            self.agent.log.append((self.agent.step, "", self.prefix + self.name, 0, ()))
            self.enter(self.name)
        else:
            self.decide()
        while self.act():
            pass
        return None if self.phase != "over" else "failed" if self.why == "failed" else "done"

    def is_open(self, transition, from_any):
        if once := transition.get("once", None if "when" in transition else "done"):
            return self.phase == once
        if transition.get("interrupt"):
            return from_any or self.phase in ("entering", "doing", "done", "failed")
        if self.phase == "doing":
            return not self.child or self.child.is_at_end()
        return self.phase in ("done", "failed")

    def decide(self):
        options = [(each, False, n) for n, each in enumerate(self.state.get("transitions", []))]
        options += [(each, True, n) for n, each in enumerate(self.from_any)]
        options.sort(key=lambda option: (-option[0].get("priority", 0), not option[0].get("interrupt"), option[1]))
        kept = False
        for transition, from_any, number in options:
            degrees = self.agent.degrees(transition.get("when"), self.any_since[number] if from_any else self.since)
            if degrees and not degrees[0]:
                continue
            if from_any and transition["to"] == self.bound_for:
                kept |= "when" in transition and "once" not in transition
            elif self.is_open(transition, from_any) and not (from_any and kept):
                names = self.prefix + self.name, self.prefix + transition["to"]
                self.agent.log.append((self.agent.step, *names, number, tuple(degrees)))
                self.agent.events.clear()
                self.left.add(self.name)
                self.bound_for = transition["to"]
                if from_any:
                    self.any_since[number] = self.agent.step
                if self.phase == "crossing":
                    self.why = transition
                    self.cross()
                else:
                    self.leave(transition, forget=not transition.get("interrupt"))
                return

    def enter(self, name):
        self.name, self.since, self.agent.shown = name, self.agent.step, self.prefix + name
        self.phase, self.running = "entering", Actions(self.agent, self.state.get("enter"))

    def leave(self, why, forget):
        self.why = why
        if self.phase in ("entering", "doing", "done", "failed"):
            self.phase = "unwinding"
            if child := self.child:
                child.leave("stopped", forget)
                child.phase = "over" if child.phase == "crossing" else child.phase
                child.bound_for = child.first if forget else child.bound_for

    def cross(self):
        if isinstance(self.why, dict):
            self.phase, self.running = "crossing", Actions(self.agent, self.why.get("do"))
            self.agent.shown = self.prefix + self.name
        else:
            self.phase = "over"
            self.bound_for = self.bound_for if self.why == "stopped" else self.first

    def act(self):
        """One move. False when there is no more to do on this step."""
        if self.phase == "over":
            return False
        if self.phase in ("done", "failed"):
            self.agent.shown = self.last_shown
            ways = [*self.state.get("transitions", []), *(each for each in self.from_any if each["to"] != self.name)]
            if not (self.is_end() if self.phase == "done" else all(each.get("once") != "failed" for each in ways)):
                return False
            self.leave(self.phase, forget=True)
        elif self.phase == "unwinding":
            if child := self.child:
                self.agent.shown = child.prefix + child.name
                while child.act():
                    pass
                if child.phase == "over" and child.why == "failed":
                    self.why = "failed"
            if self.child:
                return False
            self.phase, self.running = "exiting", Actions(self.agent, self.state.get("exit"))
            if self.state.get("exit"):
                self.agent.shown = self.prefix + self.name
        elif (result := self.running.tick()) is None:
            return False
        elif self.phase == "entering" and result == "done":
            self.phase, self.running = "doing", self.inner.get(self.name) or Actions(self.agent, self.state.get("do"))
            if self.name in self.inner:
                self.running.start()
        elif self.phase in ("entering", "doing"):
            self.phase, self.last_shown = result, self.agent.shown
            if self.name not in self.left:
                self.decide()
        elif self.phase == "crossing" and result == "done":
            self.enter(self.why["to"])
        else:
            self.why = "failed" if result == "failed" else self.why
            self.cross()
        return True
