from chainmark.sheets.diagram import network_diagram


def test_each_weight_joins_its_column_to_its_row():
    diagram = network_diagram([3, 2], ["relu"], has_loss=False)
    inputs, outputs = diagram.layers
    assert {(e.row, e.column, e.y1, e.y2) for e in diagram.weights[0].edges} == {
        (row, column, inputs.units[column].y, outputs.units[row].y)
        for row in range(2)
        for column in range(3)
    }


def test_a_wide_layer_is_cut_short_and_an_unknown_one_left_out():
    diagram = network_diagram([0, 784, 10], ["relu", "softmax"], has_loss=True)
    assert [unit.index for unit in diagram.layers[0].units] == [0, 1, 2, 3, None, 783]
    assert diagram.description.endswith("784 ReLU, then 10 softmax.")
    assert all(0 < unit.y < diagram.height for layer in diagram.layers for unit in layer.units)
