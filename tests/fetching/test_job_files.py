import pytest

from crawlproject.model.errors import InvalidParameterError
from crawlproject.model.user_files import read_job_file


@pytest.mark.parametrize("value", ["!!bool maybe", "!!timestamp soon", "!!int ''", r'"\UFFFFFFFF"'])
def test_a_yaml_value_that_cannot_be_built_is_a_bad_parameter(tmp_path, value):
    (tmp_path / "job.yaml").write_text(f"headers: {value}")
    with pytest.raises(InvalidParameterError, match="job: cannot read"):
        read_job_file(tmp_path / "job.yaml")
