format: 1
title: Post-selected state preparation in an error-detecting code under biased noise
fields: [quantum-information]
research_type: theory
origin: modified-result
authorship: model-written
sources:
  - "Zhu et al., CritPt, arXiv:2509.26574: the public worked example on quantum error detection"
methods:
  reference: Pushes each Pauli fault to the end of the circuit and convolves the syndromes with exact polynomial weights.
  check: Evolves the full density matrix, a polynomial in p with integer matrices as coefficients, and projects it on the accepted space.
parameters:
  qubits:
    type: integer
    description: number n of data qubits of the [[n, n-2, 2]] code; drawn together with the gates
    default: 4
    domain: {choices: [4, 6]}
  gates:
    type: text
    description: >-
      comma-separated gates in time order, with one digit per qubit and the control first; H, X, Y
      and Z are perfect, CX (or CNOT) and CZ are noisy, and qubit n is the ancilla
    default: "H1,CX12,CX10,CX23,CX34,CX04"
  bias:
    type: real
    description: weight of each of the faults IZ, ZI and ZZ, against 1 for each of the other twelve
    default: 1
    domain: {min: 0}
    # The range leaves out 1, the bias of the source point and of the trap unbiased_noise.
    draw: {min: 1.5, max: 30, step: 0.25}
  p:
    type: real
    description: total fault probability of a two-qubit gate; only the quantity infidelity uses it
    default: 1/100
    domain: {min: 0, max: 1}
source_point: {qubits: 4, gates: "H1,CX12,CX10,CX23,CX34,CX04", bias: 1}
parts:
  physical-fidelity:
    level: checkpoint
    kind: expression
    quantity: physical_fidelity
    symbols: {p: {above: 0, below: 1}}
  acceptance:
    level: checkpoint
    kind: expression
    quantity: acceptance
    symbols: {p: {above: 0, below: 1}}
  leading-coefficient: {level: checkpoint, quantity: leading_coefficient}
  challenge:
    level: challenge
    kind: expression
    quantity: fidelity
    symbols: {p: {above: 0, below: 1}}
anchors:
  - parameters: {qubits: 4, gates: "H1,CX12,CX10,CX23,CX34,CX04", bias: 1}
    values:
      fidelity: >-
        1 - (16*p**2/25 - 128*p**3/125 + 2048*p**4/3375 - 32768*p**5/253125)
        / (1 - 68*p/15 + 704*p**2/75 - 32768*p**3/3375 + 253952*p**4/50625 - 262144*p**5/253125)
      leading_coefficient: 16/25
    source: Zhu et al., arXiv:2509.26574, main answer of the worked example, and its lowest term.
  - parameters: {qubits: 4, gates: "H2,CX21,H0,CX03", bias: 1}
    values:
      physical_fidelity: (1 - 12*p/15)**2
      acceptance: 1 - 8*p/5 + 64*p**2/75
      fidelity: 1 - (16*p**2/75)/(1 - 8*p/5 + 64*p**2/75)
    source: Zhu et al., arXiv:2509.26574, first two checkpoints of the worked example.
  - parameters: {qubits: 6, gates: "H0,CX01,H2,CX23,H4,CX45", bias: 4}
    values:
      physical_fidelity: (1 - 3*p/4)**3
      acceptance: (1 + (1 - 2*p/3)**3 + 2*(1 - 7*p/6)**3)/4
      fidelity: 4*(1 - 3*p/4)**3/(1 + (1 - 2*p/3)**3 + 2*(1 - 7*p/6)**3)
    source: >-
      Model-derived closed form for m Bell pairs at bias b. With W = 12 + 3b, a pair survives with
      probability 1 - (10 + 2b)p/W and has <ZZ> = 1 - 16p/W and <XX> = -<YY> = 1 - (12 + 4b)p/W.
      The acceptance is (1 + <ZZ>^m + 2<XX>^m)/4.
  - parameters: {qubits: 4, gates: "H0,CX01,H2,CX23", bias: 0}
    values:
      physical_fidelity: (1 - 5*p/6)**2
      fidelity: 4*(1 - 5*p/6)**2/(1 + (1 - 4*p/3)**2 + 2*(1 - p)**2)
    source: The same model-derived closed form, for two Bell pairs at bias 0.
