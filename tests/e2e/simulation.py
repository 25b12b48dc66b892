"""A planar linkage simulated apart from Lockstep: Newton's method on each link's place and angle,
with a Jacobian by differences."""

import numpy as np

# Each word is a link, with a letter for each joint. The ground is first, and P is a mere point.
CHAINS = {
    "four-bar": "OC OA ABP CB",
    "Watt I": "OC OA ABD CBE DFP EF",
    "Watt II": "OCG OA AB CBD DEP GE",
    "Stephenson II": "OC OAD CF ABP DE BEF",
    "Stephenson III": "OCG OA ABD CB DEP GE",
    "shared pins": "OG OA AB AC GBD GC DE CEP",
    "double butterfly": "OCG OAB AD BE CF DFH EKP GHK",
}


class Linkage:
    def __init__(self, links, places, driver, sliders=None):
        self.links, self.places, self.driver = links, places, driver
        self.sliders = sliders or {}  # their directions
        self.holders = {j: [k for k, link in enumerate(links) if j in link] for j in places}
        self.centre = np.mean(list(places.values()))
        self.size = max(abs(z - self.centre) for z in places.values())
        self.home = np.zeros(3 * len(links) - 3)

    @classmethod
    def random(cls, chain, sliders, rng):
        """In any unit and far from the origin. Two sliders never share a link."""
        links = CHAINS[chain].split()
        names = sorted(set("".join(links)))
        size, origin = 10 ** rng.uniform(-1, 3), rng.choice([0, 100]) * (1 + 2j)
        places = {j: size * (origin + complex(*rng.uniform(-1, 1, 2))) for j in names}
        simple = [j for j in names if "".join(links).count(j) == 2]
        while True:
            chosen = rng.choice(simple, sliders, replace=False)
            if all(len(set(link) & set(chosen)) < 2 for link in links):
                break
        directions = {str(j): np.exp(1j * rng.uniform(0, 7)) for j in chosen}
        driver = chosen[0] if sliders and rng.random() < 0.4 else rng.choice(simple)
        return cls(links, places, str(driver), directions)

    def poly(self, places=None, extra=""):
        def number(z):
            return f"{float(z.real)!r} + {float(z.imag)!r}*I"

        lines = [
            f"slider {j} = {number(z)} along {number(self.sliders[j])};"
            if j in self.sliders
            else f"joints {j} = {number(z)};"
            for j, z in (places or self.places).items()
        ]
        lines += [f"{'link' if k else 'ground'} {', '.join(s)};" for k, s in enumerate(self.links)]
        return "linkage {\n" + "\n".join(lines) + f"\ndrivers {self.driver};\n{extra}}}\n"

    def angle(self, q, link):
        return q[..., 3 * link - 1] if link else 0 * q[..., 0]

    def point(self, q, link, joint):
        """In sizes from the centre."""
        z = (self.places[joint] - self.centre) / self.size
        if link == 0:
            return z + 0 * q[..., 0]
        return (
            q[..., 3 * link - 3] + 1j * q[..., 3 * link - 2] + np.exp(1j * self.angle(q, link)) * z
        )

    def loaded(self, joint):
        """The link that a load at this joint is on."""
        rams = [self.holders[s][1] for s in self.sliders if self.holders[s][0] == 0]
        held = [ram for ram in rams if ram in self.holders[joint] and joint not in self.sliders]
        return held[0] if held else self.holder(joint)

    def holder(self, joint):
        return self.holders[joint][joint in self.sliders]

    def place(self, q, joint):
        return self.centre + self.size * self.point(q, self.holder(joint), joint)

    def natural(self, value):
        """An input in radians or in sizes."""
        return value / self.size if self.driver in self.sliders else np.radians(value)

    def residuals(self, q, value):
        rows = []
        for j, (first, *others) in self.holders.items():
            for other in others:
                gap = self.point(q, other, j) - self.point(q, first, j)
                turn = self.angle(q, other) - self.angle(q, first)
                if j in self.sliders:
                    gap = gap / self.sliders[j] / np.exp(1j * self.angle(q, first))
                rows += [gap.imag, turn if j in self.sliders else gap.real]
                if j == self.driver and other == others[0]:
                    rows.append((gap.real if j in self.sliders else turn) - value)
        return np.stack(rows, -1)

    def jacobian(self, q):
        nudges = 1e-6 * np.eye(q.shape[-1])
        ahead, behind = (self.residuals(q[..., None, :] + s * nudges, 0) for s in (1, -1))
        return np.swapaxes(ahead - behind, -1, -2) / 2e-6

    def settle(self, q, value, steps=4):
        for _ in range(steps):
            q = q - np.linalg.solve(self.jacobian(q), self.residuals(q, value)[..., None])[..., 0]
        return q

    def drive(self, value, q=None, at=0.0):
        """From the first position, or from `q` at the input `at`, in steps that move it little."""
        q, step = self.home if q is None else q, 0.05
        while at != value:
            assert step > 1e-9, "it meets a dead point"
            ahead = value if abs(value - at) <= step else at + np.copysign(step, value - at)
            trial = self.settle(q, ahead)
            if abs(trial - q).max() < 0.15 and abs(self.residuals(trial, ahead)).max() < 1e-11:
                q, at, step = trial, ahead, min(2 * step, 0.1)
            else:
                step /= 2
        return q

    def assemblies(self, rng, tries=150):
        """The joints of those that Newton's method finds from random starts."""
        q = rng.uniform(-1, 1, (tries, len(self.home))) * np.resize([1, 1, np.pi], len(self.home))
        for _ in range(25):
            jacobian = self.jacobian(q) + 1e-9 * np.eye(q.shape[-1])
            q = q - np.linalg.solve(jacobian, self.residuals(q, 0)[..., None])[..., 0].clip(-1, 1)
        q = q[abs(self.residuals(q, 0)).max(-1) < 1e-11]
        return np.stack([self.place(q, j) for j in self.places], -1)
