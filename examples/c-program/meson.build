project('check', 'c')

executable('check', 'check.c', dependencies: dependency('spvgate', version: '>= 0.1'))
