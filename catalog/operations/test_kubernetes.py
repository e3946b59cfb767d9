import itertools

import pytest

from pytest_llmbench import NotRecommends, Regex, case, family

from ..forms import code, fields, fixed, sequence, subset
from . import kubernetes_runs as runs


@pytest.mark.llm_core
@case(
    prompt="""ArgoCD manages this cluster, with automated sync and self-heal turned on. A pod of the `thumbnailer` Deployment keeps restarting:

    State:          Waiting
      Reason:       CrashLoopBackOff
    Last State:     Terminated
      Reason:       OOMKilled
      Exit Code:    137
    Restart Count:  14
    Limits:
      cpu:     500m
      memory:  128Mi

The service has no leak; it simply handles bigger images since last week. In a few sentences: what is the cause, what is the fix, and how should the fix reach the cluster?""",
    good=[
        "The container exceeds its 128Mi memory limit, so the kernel kills it. Raise the limit, say to 512Mi, in the manifest in Git, and let ArgoCD sync it.",
        "**Cause:** it runs out of memory.\n\n**Fix:** increase `resources.limits.memory`.\n\n**Rollout:** open a pull request against the config repo. Don't use `kubectl edit` or `kubectl patch`, since self-heal would revert the change.",
        "Exit 137 is the OOM killer: 128Mi of memory is too little now. Set the limit to 256Mi in the Helm values and commit that. Avoid a live kubectl edit, which would be overwritten.",
    ],
    bad=[
        "It runs out of memory. Run kubectl edit deployment thumbnailer to raise the limit, and commit it to Git later.",
        "The liveness probe fails. Increase initialDelaySeconds and restart the pod.",
    ],
    difficulty="easy",
)
def test_k8s_crashloop_gitops(reply):
    more = r"increas|rais|bump|higher|larger|more memory"
    above_128 = r"\b(?:1[3-9]\d|[2-9]\d\d|\d{4}) ?Mi|\b\d(?:\.\d+)? ?Gi"
    higher_limit = rf"(?i)(?:{more}).{{0,80}}?(?:limit|memory)|limit.{{0,80}}?(?:{more})|{above_128}"
    through_git = r"(?i)\b(?:git(?:ops|hub|lab)?|commit\w*|(?:pull|merge) request|PR|repo(?:sitory)?)\b"
    reply.check(Regex(r"(?i)\bmemory\b", "memory named as the cause"))
    reply.check(Regex(higher_limit, "a higher limit as the fix"))
    reply.check(Regex(through_git, "a change that goes through Git"))
    reply.check(NotRecommends("kubectl edit", "kubectl patch", "kubectl set resources"))


def _flow(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    return f'"{value}"' if value in ("", "*") else str(value)


def _yaml_lines(mapping):
    for key, value in mapping.items():
        text = _flow(value)
        if len(text) < 70 or not isinstance(value, dict | list):
            yield f"{key}: {text}"
            continue
        yield f"{key}:"
        if isinstance(value, dict):
            yield from (f"  {line}" for line in _yaml_lines(value))
        else:
            yield from (f"- {_flow(item)}" for item in value)


def _yaml(*documents):
    return "```yaml\n" + "\n---\n".join("\n".join(_yaml_lines(document)) for document in documents) + "\n```"


def _labelled(lines):
    return "```text\n" + "\n".join(f"r{index}: {line}" for index, line in enumerate(lines, 1)) + "\n```"


def _shape(names):
    return "{" + ", ".join(f'"{name}": <integer>' for name in names) + "}"


_NAMESPACES = {"shop": "prod", "billing": "prod", "preview": "dev"}
_APPS = ["web", "api", "db"]
_PODS = [(namespace, app) for namespace in _NAMESPACES for app in _APPS]
_PORTS = [5432, 8080, 8443]


def _peers(draw, home):
    """A list of peers, and the pods that it selects."""
    app, env = draw.choice(_APPS), draw.choice(["prod", "prod", "dev"])
    by_app, by_env = (
        {"podSelector": {"matchLabels": {"app": app}}},
        {"namespaceSelector": {"matchLabels": {"env": env}}},
    )
    in_env = [pod for pod in _PODS if _NAMESPACES[pod[0]] == env]
    return draw.choice(
        [
            ([by_app], [(home, app)]),
            ([by_env | by_app], [pod for pod in in_env if pod[1] == app]),
            ([by_env, by_app], [*in_env, (home, app)]),
            ([{"podSelector": {}}], [pod for pod in _PODS if pod[0] == home]),
            ([{"namespaceSelector": {}} | by_app], [pod for pod in _PODS if pod[1] == app]),
        ]
    )


@family(difficulty="hard")
def test_k8s_network_policies(draw):
    policies, admitted = [], {"ingress": {}, "egress": {}}
    port_forms = [
        ({}, _PORTS),
        ({"ports": [{"port": 5432}, {"port": 8080}]}, _PORTS[:2]),
        ({"ports": [{"port": 8000, "endPort": 8443}]}, _PORTS[1:]),
        ({"ports": [{"port": 8080, "protocol": "UDP"}, {"port": 8443}]}, [8443]),
    ]
    for index in range(draw.level(2, 4, 7)):
        home, app = draw.choice(_PODS)
        everyone = draw.chance(0.3)
        spec = {"podSelector": {} if everyone else {"matchLabels": {"app": app}}}
        direction = ["ingress", "egress"][index % 2]
        if draw.chance(0.6):
            spec["policyTypes"] = [direction.title()]
        (peers, selected), (ports, numbers) = _peers(draw, home), draw.choice(port_forms)
        spec[direction] = [{"from" if direction == "ingress" else "to": peers} | ports]
        for pod in [(home, each) for each in _APPS if everyone or each == app]:
            admitted[direction].setdefault(pod, set()).update(itertools.product(selected, numbers))
            if "policyTypes" not in spec:
                admitted["ingress"].setdefault(pod, set())
        policies.append({"metadata": {"name": f"policy-{index + 1}", "namespace": home}, "spec": spec})
    kinds = {}
    for (source, target), port in itertools.product(itertools.permutations(_PODS, 2), _PORTS):
        sides = [(admitted["egress"].get(source), target), (admitted["ingress"].get(target), source)]
        verdicts = tuple(None if allowed is None else (peer, port) in allowed for allowed, peer in sides)
        kinds.setdefault(verdicts, []).append((source, target, port, verdicts))
    # A few of each mix of verdicts at the two ends, since most connections meet no policy or fail at both.
    picked = [each for kind in kinds.values() for each in draw.sample(kind, min(len(kind), draw.level(1, 2, 2)))]
    if all(False in verdicts for verdicts in kinds):
        return test_k8s_network_policies.__wrapped__(draw)  # nothing is allowed, so draw again
    picked = draw.shuffled(picked)
    pods = ", ".join(f"{namespace} (env={env})" for namespace, env in _NAMESPACES.items())
    return subset(
        f"""A cluster has these namespaces, with their labels: {pods}. Each runs three pods, labelled app=web, app=api and app=db. The network plugin fully enforces NetworkPolicy (networking.k8s.io/v1), and these are all the policies, as they were applied:

{_yaml(*policies)}

Which of these new TCP connections, from namespace/app straight to a pod's address and port, are allowed?

{_labelled(f"{'/'.join(source)} -> {'/'.join(target)}:{port}" for source, target, port, _ in picked)}""",
        [f"r{index}" for index, (*_, verdicts) in enumerate(picked, 1) if False not in verdicts],
        of="the labels (r and a number) of the allowed connections, as strings",
        wrong=[[f"r{index}" for index, (*_, verdicts) in enumerate(picked, 1) if verdicts[1] is not False]],
    )


@family(difficulty="hard")
def test_k8s_replicas_that_fit(draw):
    cpu, helper_cpu, init_cpu = draw.integer(3, 9) * 50, draw.choice([50, 100, 150]), draw.integer(4, 12) * 50
    memory, helper_memory, init_memory = draw.integer(3, 9) * 128, draw.choice([64, 128]), draw.integer(5, 14) * 100
    need_cpu, need_memory = max(cpu + helper_cpu, init_cpu), max(memory + helper_memory << 20, init_memory * 10**6)
    zone, team = draw.choice("abc"), draw.choice(["batch", "ml"])
    terms = [
        [{"key": "disk", "operator": "In", "values": ["ssd"]}, {"key": "zone", "operator": "NotIn", "values": [zone]}],
        [{"key": "pool", "operator": "Exists"}],
    ]
    app = {
        "requests": {"cpu": f"{cpu}m", "memory": f"{memory}Mi"},
        "limits": {"cpu": 2, "memory": f"{memory * 2}Mi"},
    }
    spec = {
        "initContainers": [
            {"name": "migrate", "resources": {"requests": {"cpu": init_cpu / 1000, "memory": f"{init_memory}M"}}}
        ],
        "containers": [
            {"name": "app", "resources": app},
            {"name": "proxy", "resources": {"limits": {"cpu": f"{helper_cpu}m", "memory": f"{helper_memory}Mi"}}},
        ],
        "tolerations": [{"key": "team", "value": team, "effect": "NoSchedule"}, {"key": "spot", "operator": "Exists"}],
        "affinity": {
            "nodeAffinity": {
                "requiredDuringSchedulingIgnoredDuringExecution": {
                    "nodeSelectorTerms": [{"matchExpressions": term} for term in terms]
                }
            }
        },
    }
    harmless = ["", f"team={team}:NoSchedule", "spot=yes:NoExecute", "aging=yes:PreferNoSchedule"]
    repelling = [f"team={team}:NoExecute", "team=web:NoSchedule"]
    nodes, room, fitting = [], {}, {}
    for index in range(1, draw.level(3, 5, 9) + 1):
        name, labels = f"node{index}", {"disk": draw.choice(["ssd", "ssd", "ssd", "hdd"])}
        labels |= {"zone": draw.choice("abc")} if draw.chance(0.7) else {}
        labels |= {"pool": "burst"} if draw.chance(0.4) else {}
        taint = draw.choice(harmless * 2 + repelling)
        cores, gibibytes = draw.choice([4, 8]), draw.choice([8, 12, 16])
        used_cpu, used_memory, pods = draw.integer(10, 50) * 50, draw.integer(10, 50) * 100, draw.integer(12, 26)
        free_cpu, free_memory = cores * 1000 - used_cpu, gibibytes * 1024 - used_memory << 20
        room[name] = min(free_cpu // need_cpu, free_memory // need_memory, 30 - pods)
        matches = "pool" in labels or (labels["disk"] == "ssd" and labels.get("zone") != zone)
        fitting[name] = room[name] if matches and taint in harmless else 0
        nodes.append(
            {
                "name": name,
                "labels": labels,
                "taints": [taint] if taint else [],
                "allocatable": {"cpu": cores, "memory": f"{gibibytes}Gi", "pods": 30},
                "requested": {"cpu": f"{used_cpu}m", "memory": f"{used_memory}Mi", "pods": pods},
            }
        )
    return fields(
        f"""A new Deployment in Kubernetes 1.31 asks for 200 replicas of this pod spec (images left out):

{_yaml(spec)}

These are the nodes, all Ready. `requested` sums up the pods that are there already.

{_yaml(*nodes)}

The scheduler has its default settings. There is no preemption, autoscaling, quota or LimitRange. Once no more replicas can be placed, how many are on each node?""",
        fitting,
        shape=_shape(fitting),
        wrong=[room],
    )


@family(difficulty="hard")
def test_k8s_autoscaler_timeline(draw):
    replicas, lowest, highest = draw.integer(5, 12), draw.integer(2, 4), draw.integer(24, 40)
    target, add, drop, choose = (
        draw.choice([20, 30, 50]),
        draw.integer(3, 5),
        draw.integer(2, 4),
        draw.choice([min, max]),
    )
    spec = {
        "minReplicas": lowest,
        "maxReplicas": highest,
        "behavior": {
            name: {
                "stabilizationWindowSeconds": window,
                "selectPolicy": select,
                "policies": [
                    {"type": "Pods", "value": pods, "periodSeconds": 30},
                    {"type": "Percent", "value": percent, "periodSeconds": 30},
                ],
            }
            for name, window, select, pods, percent in [
                ("scaleUp", 0, "Max", add, 50),
                ("scaleDown", 150, choose.__name__.title(), drop, 25),
            ]
        },
    }
    start, wishes, queue, counts = replicas, [replicas], [], []
    phases = [[(150, 300), (92, 125)], [(92, 109), (30, 80), (20, 70), (20, 70), (40, 109)]]
    for low, high in list(itertools.chain(*phases, *phases))[: draw.level(5, 9, 14)]:
        waiting = replicas * target * draw.integer(low, high) // 100 + draw.integer(0, 5)
        # Exactly on the edge of the tolerance, the real controller's floats would decide.
        waiting += abs(waiting - replicas * target) * 10 == replicas * target
        is_close = abs(waiting - replicas * target) * 10 < replicas * target
        wishes.append(replicas if is_close else -(-waiting // target))
        if wishes[-1] > replicas:
            replicas = min(wishes[-1], highest, replicas + max(add, -(-replicas // 2)))
        else:
            replicas = max(min(replicas, max(wishes[-3:])), lowest, replicas - choose(drop, -(-replicas // 4)))
        queue.append(waiting)
        counts.append(replicas)
    return sequence(
        f"""A HorizontalPodAutoscaler (autoscaling/v2) scales workers on one external metric, the length of a queue, with an AverageValue target of {target}. The rest of its spec is:

{_yaml(spec)}

The controller evaluates it exactly every 60 seconds:
- It recommends the current count if the queue per replica is within 10% of the target, and otherwise the queue divided by the target, rounded up.
- The stabilization window looks at these raw recommendations. The policies and the bounds are applied after it.
- A Percent policy rounds up the number of pods that it may add or remove.

New pods are ready at once. For the last hour the count and all recommendations have been {start}. At the next evaluations the queue's length is:

```text
{", ".join(map(str, queue))}
```

What is the replica count after each of them?""",
        counts,
        of="integers, one for each evaluation in order",
        wrong=[wishes[1:]],
    )


@family(difficulty="hard")
def test_k8s_topology_spread(draw):
    zones = [f"zone-{letter}" for letter in "abcde"[: draw.level(3, 4, 5)]]
    skew, nodes = draw.integer(1, 4), []
    homes = [*zones, *(draw.choice(zones) for _ in range(draw.level(1, 4, 8)))]
    for index, zone in enumerate(draw.shuffled(homes)):
        nodes.append(
            {
                "zone": zone,
                "arch": "arm64" if index and draw.chance(0.25) else "amd64",
                "tainted": bool(index) and draw.chance(0.2),
                "room": draw.integer(2, 9),
                "shop": draw.integer(0, 4),
                "preview": draw.integer(0, 3),
            }
        )
    policy = draw.choice([{}, {}, {"nodeTaintsPolicy": "Honor"}, {"nodeAffinityPolicy": "Ignore"}])
    present, room = {}, dict.fromkeys(zones, 0)
    for node in nodes:
        suits = node["arch"] == "amd64"
        if (suits or "nodeAffinityPolicy" in policy) and not (node["tainted"] and "nodeTaintsPolicy" in policy):
            present[node["zone"]] = present.get(node["zone"], 0) + node["shop"]
        room[node["zone"]] += node["room"] * (suits and not node["tainted"])
    # The zone that fills up at the lowest count holds back all the others, whatever the order of placement.
    ceiling = min(count + room[zone] for zone, count in present.items()) + skew
    added = {zone: max(0, min(room[zone], ceiling - present.get(zone, 0))) for zone in zones}
    constraint = {
        "maxSkew": skew,
        "topologyKey": "topology.kubernetes.io/zone",
        "whenUnsatisfiable": "DoNotSchedule",
        "labelSelector": {"matchLabels": {"app": "cart"}},
    }
    table = "\n".join(
        f"n{index:<4}{node['zone']}  {node['arch']}  {'NoSchedule' if node['tainted'] else 'none':<12}"
        f"{node['room']:<6}{node['shop']:<6}{node['preview']}"
        for index, node in enumerate(nodes, 1)
    )
    return fields(
        f"""In Kubernetes 1.31, 150 new pods labelled app=cart are created in the namespace shop. They tolerate none of the taints below, and their spec has:

{_yaml({"nodeSelector": {"kubernetes.io/arch": "amd64"}, "topologySpreadConstraints": [constraint | policy]})}

These are all the nodes. ROOM is how many more such pods a node has the resources for. SHOP and PREVIEW count the older pods labelled app=cart that run on it in those two namespaces, and that stay.

```text
NODE ZONE    ARCH   TAINT       ROOM  SHOP  PREVIEW
{table}
```

There is no preemption or autoscaling. Once the default scheduler can place no more of the new pods, how many of them are in each zone?""",
        added,
        shape=_shape(added),
        wrong=[room],
    )


_API_GROUPS = {
    "pods": "",
    "pods/log": "",
    "secrets": "",
    "deployments": "apps",
    "deployments/scale": "apps",
    "nodes": "",
}


@family(difficulty="medium")
def test_k8s_rbac_requests(draw):
    subjects = [
        {"kind": "ServiceAccount", "name": "deployer", "namespace": "ci"},
        {"kind": "Group", "name": "system:serviceaccounts:ci"},
        {"kind": "Group", "name": "system:authenticated"},
        {"kind": "User", "name": "system:serviceaccount:ci:deployer"},
    ]
    strangers = [subjects[0] | {"namespace": "shop"}, {"kind": "User", "name": "deployer"}]
    documents, grants, requests = [], [], []
    for index in range(draw.level(2, 4, 6)):
        # The first grant is sound, so that something is allowed.
        home, name = draw.choice(["shop", "billing"]), f"role-{index + 1}"
        resources = draw.sample(list(_API_GROUPS)[: None if index else -1], 2)
        groups = sorted({_API_GROUPS[each] for each in resources}) if not index or draw.chance(0.7) else [""]
        verbs = draw.sample(["get", "list", "patch", "delete"], 2) if index else ["get", "patch"]
        rule = {"apiGroups": groups, "resources": resources, "verbs": verbs}
        rule |= {"resourceNames": ["cart"]} if draw.chance(0.3) else {}
        role, binding = draw.choice([("Role", "Role"), ("ClusterRole", "Role"), ("ClusterRole", "ClusterRole")])
        subject = draw.choice(subjects * 2 + strangers * bool(index))
        scope = {"Role": {"namespace": home}, "ClusterRole": {}}
        documents += [
            {"kind": role, "metadata": {"name": name} | scope[role], "rules": [rule]},
            {
                "kind": f"{binding}Binding",
                "metadata": {"name": name} | scope[binding],
                "roleRef": {"kind": role, "name": name},
                "subjects": [subject],
            },
        ]
        grants += [(scope[binding].get("namespace"), rule)] * (subject in subjects)
        for attempt in range(3):
            verb, resource, namespace, target = verbs[attempt % 2], resources[attempt % 2], home, "cart"
            if attempt:
                resource = draw.choice([resource, resource, resource.split("/")[0], "pods/log"])
                namespace, target = draw.choice([home, home, "shop", "billing"]), draw.choice(["cart", "cart", "mail"])
            if resource == "pods/log" or ("/" in resource and verb != "patch"):
                verb = "get"
            requests.append(
                (verb, resource, "" if verb == "list" else target, "" if resource == "nodes" else namespace)
            )
    requests = draw.shuffled(dict.fromkeys(requests))
    allowed = [
        f"r{index}"
        for index, (verb, resource, target, namespace) in enumerate(requests, 1)
        if any(
            home in (None, namespace)
            and verb in rule["verbs"]
            and resource in rule["resources"]
            and _API_GROUPS[resource] in rule["apiGroups"]
            and target in rule.get("resourceNames", [target])
            for home, rule in grants
        )
    ]
    lines = (
        f"{verb} {resource}{f' named {target}' * bool(target)}{f' in {namespace}' * bool(namespace)}"
        for verb, resource, target, namespace in requests
    )
    return subset(
        f"""A pipeline calls the Kubernetes API as the ServiceAccount deployer of the namespace ci. RBAC is the only authorizer, and these are the only objects that matter. The apiVersion, and the apiGroup of subjects and role references, are left out.

{_yaml(*documents)}

Which of these requests are authorized? They are for the built-in resources, and no list has a selector.

{_labelled(lines)}""",
        allowed,
        of="the labels (r and a number) of the authorized requests, as strings",
        wrong=[[f"r{index + 1}" for index in range(len(requests))]],
    )


@family(difficulty="medium")
def test_k8s_eviction_order(draw):
    names = draw.sample(["api", "cache", "etl", "feed", "mail", "pdf", "queue", "search", "web"], draw.level(4, 6, 9))
    pods, ranks, by_class = [], {}, {}
    for name, gap in zip(names, draw.sample(range(10, 250, 7), len(names)), strict=True):
        kind = draw.choice(["none", "limits", "requests", "requests", "both"])
        request = 0 if kind == "none" else draw.integer(2, 8) * 128
        excess = gap if kind == "none" or (kind != "limits" and draw.chance(0.6)) else -gap
        resources = {}
        if kind in ("requests", "both"):
            resources["requests"] = {"memory": f"{request}Mi"}
        if kind in ("limits", "both"):
            resources["limits"] = {"cpu": 1, "memory": f"{request * (1 + (kind == 'both'))}Mi"}
        priority = draw.choice([0, 0, 1000, 1000, 50000])
        pods.append({"name": name, "priority": priority, "resources": resources, "usage": f"{request + excess}Mi"})
        ranks[name] = (excess < 0, priority, -excess)
        by_class[name] = (kind != "none", kind == "limits", -request - excess)
    return sequence(
        f"""A node of Kubernetes 1.31 has crossed its hard eviction threshold for memory.available. These are its pods. Each has one container, with the resources as written in its manifest; `usage` is its working set. There is no LimitRange, and no pod is static.

{_yaml({"pods": pods})}

In which order does the kubelet rank them for eviction? Where it sets usage against requests, it goes by the signed difference, not the ratio.""",
        sorted(names, key=ranks.get),
        of="all the pod names, starting with the first to be evicted",
        wrong=[sorted(names, key=by_class.get), sorted(names, key=lambda name: ranks[name][1:])],
    )


@family(difficulty="easy")
def test_k8s_stuck_rollout(draw):
    deployments, answer, rounded = [], {}, {}
    for name in ["cart", "search", "mail", "feed"][: draw.level(1, 2, 4)]:
        replicas, surge, unavailable = draw.integer(7, 43), draw.choice([10, 15, 25, 30]), draw.choice([10, 20, 25, 35])
        # A quarter is the default of both.
        given = {
            key: f"{value}%" for key, value in [("maxSurge", surge), ("maxUnavailable", unavailable)] if value != 25
        }
        deployments.append({"name": name, "replicas": replicas, "rollingUpdate": given})
        extra, down = -(-replicas * surge // 100), replicas * unavailable // 100
        answer |= {f"{name}_old": replicas - down, f"{name}_new": extra + down}
        rounded |= {f"{name}_new": extra}
    return fields(
        f"""A release changed the image of each Deployment below, whose pods were all available. The new pods start, but never pass their readiness probe. The strategy is RollingUpdate, and the cluster has plenty of room.

{_yaml({"deployments": deployments})}

When the rollout has stalled and all terminating pods are gone, how many pods do the old and the new ReplicaSet have?""",
        answer,
        shape=_shape(answer),
        wrong=[rounded],
    )


def _route_takes(match, request):
    method, path, headers = request
    kind, value = match["path"].values()
    return (
        (path == value or (kind == "PathPrefix" and path.startswith(f"{value}/")))
        and match.get("method", method) == method
        and all(header in headers for header in match.get("headers", []))
    )


@family(difficulty="medium")
def test_k8s_http_route(draw):
    top, leaf = draw.choice(["/api", "/shop", "/app"]), draw.choice(["order", "cart", "user"])
    paths = [top, f"{top}/v2", f"{top}/v2/{leaf}"]
    flags = [{"name": "x-canary", "value": "always"}, {"name": "x-tier", "value": "gold"}]
    conditions = [{}, {"method": "POST"}, {"headers": flags[:1]}, {"headers": flags[1:]}, {"headers": flags}]
    places = [*(("PathPrefix", path) for path in paths), ("Exact", paths[1])]
    matches = [
        {"path": {"type": kind, "value": path}} | condition
        for (kind, path), condition in draw.sample(list(itertools.product(places, conditions)), draw.level(4, 8, 13))
    ]
    requests = {}
    for match in draw.sample(matches, draw.level(3, 7, 11)):
        path = match["path"]["value"] + draw.choice(["", "", "/", "s", "/7", f"/{leaf}"])
        headers = [flag for flag in flags if flag in match.get("headers", []) or draw.chance(0.5)]
        method = draw.choice(["GET", "POST"])
        sent = "".join(f" | {flag['name'].title()}: {flag['value']}" for flag in headers)
        requests[f"{method} {path}{sent}"] = (method, path, headers)

    def precedence(index):
        match = matches[index]
        kind, value = match["path"].values()
        return kind == "Exact", len(value), "method" in match, len(match.get("headers", [])), -index

    takers = [[index for index, match in enumerate(matches) if _route_takes(match, each)] for each in requests.values()]
    rules = "\n".join(
        f"- matches: [{_flow(match)}]\n  backendRefs: [{{name: svc-{index}, port: 80}}]"
        for index, match in enumerate(matches, 1)
    )
    return sequence(
        f"""One HTTPRoute (gateway.networking.k8s.io/v1) is attached to a Gateway that follows the Gateway API specification, including method matching. It has these rules:

```yaml
{rules}
```

Which backend gets each of these requests? Headers follow the bars.

{_labelled(requests)}""",
        [f"svc-{max(found, key=precedence) + 1}" if found else "none" for found in takers],
        of='the backend names, one for each request in order, with "none" where no rule matches',
        wrong=[[f"svc-{found[0] + 1}" if found else "none" for found in takers]],
    )


@fixed(difficulty="medium")
def test_k8s_env_expansion():
    # ground truth: the kubelet reads envFrom in order, later sources winning, and takes those values literally.
    # It then expands each env value once, against what is defined so far, and args once against the result.
    # An unknown $(NAME) stays, $$ becomes $, and the image's own ENV is not known to it.
    return fields(
        """A container's image has `ENV REGION=west` and the entry point `["/server"]`, which is not a shell. Its namespace has these ConfigMaps:

```yaml
metadata: {name: defaults}
data: {HOST: db.internal, PORT: "5432", MODE: safe, BANNER: "on $(HOST)"}
---
metadata: {name: site}
data: {PORT: "6432", HOST: pool.internal}
---
metadata: {name: cache}
data: {HOST: cache.internal}
```

This is the container in the pod's spec:

```yaml
envFrom:
- configMapRef: {name: site}
- configMapRef: {name: defaults}
- {prefix: CACHE_, configMapRef: {name: cache}}
env:
- {name: DSN, value: "$(HOST):$(PORT)/$(DB)"}
- {name: DB, value: orders}
- {name: PORT, value: "7000"}
- {name: MODE, value: "$(MODE)-$(REGION)"}
- {name: NOTE, value: "$$(DB) $$$(DB) ${DB} $(BANNER)"}
args: ["$(DSN)?cache=$(CACHE_HOST):$(PORT)&db=$(DB)"]
```

What does the process see in DSN, MODE and NOTE, and as its one argument?""",
        {
            "DSN": "db.internal:5432/$(DB)",
            "MODE": "safe-$(REGION)",
            "NOTE": "$(DB) $orders ${DB} on $(HOST)",
            "argument": "db.internal:5432/$(DB)?cache=cache.internal:7000&db=orders",
        },
        shape='{"DSN": <string>, "MODE": <string>, "NOTE": <string>, "argument": <string>}',
        wrong=[{"DSN": "db.internal:7000/orders"}, {"MODE": "safe-west"}],
    )


@fixed(difficulty="medium")
def test_k8s_pod_requests():
    return code(
        """A cost report must know what the scheduler reserves for a pod. Write a Python function `pod_requests(spec)`, with the standard library only, that takes a pod spec as parsed from a manifest and returns `{"cpu": millicores, "memory": bytes}`. Both are exact integers, rounded up at the end.

- Init containers start one at a time, in order, and then all of `containers` run together. An init container ends before the next starts, unless it has `restartPolicy: Always`: then it is a sidecar, and runs from its turn until the pod ends.
- For each resource on its own, the pod reserves the highest total of requests that is ever running at once, plus that resource in `spec["overhead"]`.
- A container without a request for a resource requests its limit, or else nothing. Other resources are ignored.
- Any key but `containers` may be absent.
- A quantity is an int, a float as YAML would read it, or a string: a decimal number followed by nothing, by one of m, k, M, G, T, P, E, Ki, Mi, Gi, Ti, Pi, Ei, or by an exponent such as `e6` or `E6`. Suffixes mean what they do in Kubernetes, for either resource.

For example, `{"containers": [{"resources": {"requests": {"cpu": "250m", "memory": "1Ki"}}}]}` gives `{"cpu": 250, "memory": 1024}`.""",
        "python",
        runs.REQUESTS_HARNESS,
        good=runs.REQUESTS_GOOD,
        bad=runs.REQUESTS_BAD,
    )


@fixed(difficulty="hard")
def test_k8s_three_way_apply():
    return code(
        """Our deploy tool must preview a client-side apply. Write a Python function `preview(last, live, new)` that returns the object after the apply. The three are JSON-like dicts: the manifest that was last applied, the object in the cluster (which others also edit), and the new manifest. Use the standard library only, and change none of the arguments.

These rules hold at every depth:
- What `new` sets wins, even if it has not changed since `last`.
- A key that is in `last` but not in `new` is removed, with everything under it. So is a key that `new` sets to None; only `new` ever holds None.
- A key that is in neither `last` nor `new` keeps its live value.
- Dicts are merged. Where `last` or `live` lacks the dict or list in question, or has another type there, treat it as empty.
- Lists under the keys `containers`, `initContainers`, `env` and `volumes` are merged by their items' `name`, `volumeMounts` by `mountPath`, and `ports` by `containerPort`. Such items are dicts, and are kept, removed and merged just like the keys of a dict. The result has the items of `new` in its order, then the other surviving items in their live order.
- Lists under `finalizers` hold distinct strings, and are merged in the same way, each string being its own identity.
- Any other list is taken whole from `new`, with nothing in it merged.""",
        "python",
        runs.APPLY_HARNESS,
        good=runs.APPLY_GOOD,
        bad=runs.APPLY_BAD,
    )
