from .csnmf import CSNMF as CSNMF
from .dmgi import DMGI as DMGI
from .genlouvain import GenLouvain as GenLouvain
from .hdmi import HDMI as HDMI
from .mdlpa import MDLPA as MDLPA
from .pmm import PMM as PMM
