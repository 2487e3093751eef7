pipeline: bronze
use_template: land_csv
flowgroups:
  - flowgroup: rides
    template_parameters: { table: rides }
  - flowgroup: stations
    template_parameters: { table: stations }
