examples = []
foreach name : ['chain', 'first']
  examples += executable(name, name + '.c', dependencies: [blasmux, libc])
endforeach
