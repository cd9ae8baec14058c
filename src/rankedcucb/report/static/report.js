const { ground, choice } = JSON.parse(byId("data").textContent);
new Atlas(ground, choice);
