const { ground, beliefs, choice } = JSON.parse(byId("data").textContent);
new Atlas(ground).show(choice, beliefs);
